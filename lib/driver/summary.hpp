#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "driver/record.hpp"

namespace sparsec {

std::string_view version();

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
