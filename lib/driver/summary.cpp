#include "driver/summary.hpp"

#include <nlohmann/json.hpp>

namespace sparsec {
namespace {

using Json = nlohmann::ordered_json;

/// A path need not be UTF-8, and must not keep the summary from being written.
std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string_view version() { return SPARSEC_VERSION; }

std::string to_json(const Record& record) { return dump(record); }

std::optional<Record> record_from_json(std::string_view json) try {
  return Json::parse(json).get<Record>();
} catch (const Json::exception&) {
  return std::nullopt;
}

std::string Summary::to_json() const {
  Json json = Json::object();
  for (const auto& [name, item] : items_) {
    json[Json::json_pointer('/' + name)] = std::visit([](const auto& x) { return Json(x); }, item);
  }
  return dump(json);
}

std::optional<EarlierSummary> parse_summary(std::string_view json) try {
  const Json summary = Json::parse(json);
  return EarlierSummary{summary.at("status").get<std::string>(),
                        summary.at("settings").get<Record>(), summary.contains("checkpoints")};
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace sparsec
