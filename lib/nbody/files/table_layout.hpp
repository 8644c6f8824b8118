// Where the rows of a particle table start, and which column is which.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/log.hpp"
#include "io/text_file.hpp"

namespace sparsec {

enum class Column { id, mass, x, y, z, vx, vy, vz, type, ignored };

constexpr std::array<std::string_view, 9> column_names{"id", "m",  "x",  "y",   "z",
                                                       "vx", "vy", "vz", "type"};

/// `ignored` for a name that is not known.
Column column_named(std::string_view name);

/// What keeps these columns from describing a particle, if anything.
std::optional<std::string> find_column_problem(std::span<const Column> columns);

struct TableLayout {
  char separator = ' ';  ///< a space stands for any run of spaces and tabs
  std::vector<Column> columns;
  std::string_view rows;  ///< the text from the first particle on
};

/// Columns that are given override those of a header.
TableLayout find_table_layout(const TextFile& file, std::span<const Column> given, Log& log);

}  // namespace sparsec
