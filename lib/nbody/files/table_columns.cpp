#include "nbody/files/table_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace sparsec {

Column column_named(std::string_view name) {
  std::string plain = lower_case(trim(name));
  std::erase(plain, '_');
  if (plain == "mass") return Column::mass;
  if (plain.starts_with("pos")) plain.erase(0, 3);
  if (plain.starts_with("vel")) plain.erase(1, 2);
  return static_cast<Column>(std::ranges::find(column_names, plain) - column_names.begin());
}

bool has_column(std::span<const Column> columns, Column column) {
  return std::ranges::find(columns, column) != columns.end();
}

std::optional<std::string> find_column_problem(std::span<const Column> columns) {
  const bool spatial = has_column(columns, Column::z) || has_column(columns, Column::vz);
  for (std::size_t k = 0; k < column_names.size(); ++k) {
    const auto column = static_cast<Column>(k);
    const auto count = std::ranges::count(columns, column);
    const bool optional = column == Column::id || column == Column::type ||
                          (!spatial && (column == Column::z || column == Column::vz));
    if (count > 1) return fmt::format("column {} is named twice", column_names[k]);
    if (count == 0 && !optional) return fmt::format("there is no column {}", column_names[k]);
  }
  return std::nullopt;
}

}  // namespace sparsec
