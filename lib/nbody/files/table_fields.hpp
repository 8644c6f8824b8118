// Splitting one line of a table into its fields.
#pragma once

#include <string_view>
#include <vector>

namespace sparsec {

using Fields = std::vector<std::string_view>;

/// It starts with #, and is not a spreadsheet's error value, such as #N/A.
bool is_table_comment(std::string_view text);

/// A semicolon, a comma, or a space, which stands for any run of spaces and tabs.
char separator_of(std::string_view line);

/// The fields without their quotes, up to a comment. There are none if all are empty.
void split_fields(std::string_view line, char separator, Fields& fields);

}  // namespace sparsec
