#include "nbody/files/table_fields.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace sparsec {
namespace {

/// Removes and returns the first field of a trimmed line. The separator after it stays.
std::string_view take_field(std::string_view& line, char separator) {
  const std::size_t closing = line.starts_with('"') ? line.find('"', 1) : std::string_view::npos;
  const bool enclosed = closing != std::string_view::npos;
  std::size_t end = enclosed ? closing : 0;
  for (; end < line.size() && line[end] != separator; ++end) {
    if ((separator == ' ' && line[end] == '\t') || is_table_comment(line.substr(end))) break;
  }
  const std::string_view field = trim(line.substr(0, end));
  line.remove_prefix(end);
  return enclosed && field.ends_with('"') ? trim(field.substr(1, field.size() - 2)) : field;
}

}  // namespace

bool is_table_comment(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return text.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return text.starts_with(error); });
}

char separator_of(std::string_view line) {
  line = line.substr(0, line.find('#', 1));
  if (line.find(';') != std::string_view::npos) return ';';
  if (line.find(',') == std::string_view::npos) return ' ';
  // In a row that spaces already split well, commas stand inside the numbers.
  constexpr std::size_t fewest_columns = 5;
  Fields words;
  split_fields(line, ' ', words);
  const auto separates = [](std::string_view word) {
    return word.starts_with(',') || word.ends_with(',') || std::ranges::count(word, ',') > 1;
  };
  return words.size() >= fewest_columns && std::ranges::none_of(words, separates) ? ' ' : ',';
}

void split_fields(std::string_view line, char separator, Fields& fields) {
  fields.clear();
  while (true) {
    line = trim(line);
    const std::string_view field = take_field(line, separator);
    if (separator != ' ' || !field.empty()) fields.push_back(field);
    if (line.empty() || line.starts_with('#')) break;
    line.remove_prefix(1);
  }
  if (std::ranges::all_of(fields, &std::string_view::empty)) fields.clear();
}

}  // namespace sparsec
