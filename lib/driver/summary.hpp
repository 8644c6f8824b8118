#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace sparsec {

std::string_view version();

/// Settings as text, by key, with each input file standing as its checksum. A run keeps this to
/// know later whether a command asks for the same problem.
using Record = std::map<std::string, std::string, std::less<>>;

std::string to_json(const Record& record);
std::optional<Record> record_from_json(std::string_view json);

/// What summary.json says.
class Summary {
 public:
  using Item = std::variant<std::int64_t, std::uint64_t, double, std::string, Record>;

  /// A name like "seconds/total" goes into a nested object, and one like "parts/0/name" into a
  /// list. Setting a name again replaces it.
  void set(std::string name, Item item) { items_.emplace_back(std::move(name), std::move(item)); }

  std::string to_json() const;

 private:
  std::vector<std::pair<std::string, Item>> items_;
};

struct EarlierSummary {
  std::string status;
  Record settings;
  bool had_checkpoint = false;
};

/// Nothing if this is not a summary that sparsec wrote.
std::optional<EarlierSummary> parse_summary(std::string_view json);

}  // namespace sparsec
