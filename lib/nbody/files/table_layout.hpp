// Where the rows of a particle table start, and which column is which.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/log.hpp"
#include "io/text_file.hpp"
#include "nbody/files/table_columns.hpp"

namespace sparsec {

struct TableLayout {
  char separator = ' ';  ///< a space stands for any run of spaces and tabs
  std::vector<Column> columns;
  std::string_view rows;  ///< the text from the first particle on
};

/// Columns that are given override those of a header.
TableLayout find_table_layout(const TextFile& file, std::span<const Column> given, Log& log);

}  // namespace sparsec
