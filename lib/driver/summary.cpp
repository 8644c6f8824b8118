#include "driver/summary.hpp"

#include "driver/json.hpp"

namespace sparsec {

std::string_view version() { return SPARSEC_VERSION; }

std::string Summary::to_json() const {
  Json json = Json::object();
  for (const auto& [name, item] : items_) {
    json[Json::json_pointer('/' + name)] = std::visit([](const auto& x) { return Json(x); }, item);
  }
  return text_of(json);
}

std::optional<EarlierSummary> parse_summary(std::string_view json) try {
  const Json summary = Json::parse(json);
  return EarlierSummary{summary.at("status").get<std::string>(),
                        summary.at("settings").get<Record>(), summary.contains("checkpoints")};
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace sparsec
