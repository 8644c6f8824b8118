#include "nbody/files/table_layout.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace sparsec {
namespace {

using Fields = std::vector<std::string_view>;

bool has(std::span<const Column> columns, Column column) {
  return std::ranges::find(columns, column) != columns.end();
}

/// A spreadsheet's error values start with # too, and a row that has one must not be passed over.
bool is_comment(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return text.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return text.starts_with(error); });
}

char separator_of(std::string_view line) {
  line = line.substr(0, line.find('#'));
  for (const char separator : {';', ','}) {
    if (line.find(separator) != std::string_view::npos) return separator;
  }
  return ' ';
}

bool is_number(std::string_view field) {
  std::string spelled(field);
  std::ranges::replace(spelled, ',', '.');
  return parse_real(spelled).has_value();
}

struct Header {
  std::string_view line;
  Fields names;
  std::vector<Column> columns;
};

/// A header is a line, perhaps a comment, that names x and y. Units in brackets are passed over.
std::optional<Header> parse_header(std::string_view line) {
  const std::string_view text = line.substr(std::min(line.find_first_not_of("# \t"), line.size()));
  Header header{line};
  const char separator = separator_of(text);
  split_fields(text, separator, header.names);
  if (separator == ' ') {
    std::erase_if(header.names, [](auto name) { return name.find_first_of("[(") == 0; });
  }
  // A comment may lead up to the names, as in "# columns: m x y ...".
  if (!header.names.empty() && header.names[0].ends_with(':'))
    header.names.erase(header.names.begin());
  for (const std::string_view name : header.names) header.columns.push_back(column_named(name));
  if (!has(header.columns, Column::x) || !has(header.columns, Column::y)) return std::nullopt;
  return header;
}

std::vector<Column> default_columns(const TextFile& file, std::string_view row, std::size_t count) {
  using enum Column;
  if (count == 5) return {mass, x, y, vx, vy};
  if (count == 7) return {mass, x, y, z, vx, vy, vz};
  if (count == 8) return {id, mass, x, y, z, vx, vy, vz};
  throw file.error(row,
                   "this row has {} and the table has no header. Without one, 7 columns are "
                   "\"m x y z vx vy vz\", 8 have \"id\" first and 5 are \"m x y vx vy\". Name the "
                   "columns in a first line, or in particles.columns",
                   counted(static_cast<GlobalIndex>(count), "column"));
}

std::vector<Column> header_columns(const TextFile& file, const Header& header, Log& log) {
  if (const auto problem = find_column_problem(header.columns)) {
    throw file.error(header.line, "{}; correct this header, or set particles.columns", *problem);
  }
  for (std::size_t k = 0; k < header.columns.size(); ++k) {
    if (header.columns[k] != Column::ignored || header.names[k].empty()) continue;
    log.note("{}: column {} is not used", file.place(header.line), in_quotes(header.names[k]));
  }
  return header.columns;
}

}  // namespace

Column column_named(std::string_view name) {
  std::string plain = lower_case(trim(name.substr(0, name.find_first_of("[("))));
  std::erase(plain, '_');
  if (plain == "mass") return Column::mass;
  return static_cast<Column>(std::ranges::find(column_names, plain) - column_names.begin());
}

std::optional<std::string> find_column_problem(std::span<const Column> columns) {
  const bool spatial = has(columns, Column::z) || has(columns, Column::vz);
  for (std::size_t k = 0; k < column_names.size(); ++k) {
    const auto column = static_cast<Column>(k);
    const auto count = std::ranges::count(columns, column);
    const bool optional =
        column == Column::id || (!spatial && (column == Column::z || column == Column::vz));
    if (count > 1) return fmt::format("column {} is named twice", column_names[k]);
    if (count == 0 && !optional) return fmt::format("there is no column {}", column_names[k]);
  }
  return std::nullopt;
}

void split_fields(std::string_view line, char separator, Fields& fields) {
  fields.clear();
  while (!(line = trim(line)).empty() && !is_comment(line)) {
    const std::size_t closing = line.starts_with('"') ? line.find('"', 1) : std::string_view::npos;
    const bool enclosed = closing != std::string_view::npos;
    const auto* const end = std::find_if(
        line.begin() + (enclosed ? closing : 0) + (line.starts_with('#') ? 1 : 0), line.end(),
        [&](char c) { return c == separator || c == '#' || (separator == ' ' && c == '\t'); });
    const std::string_view field = trim({line.begin(), end});
    fields.push_back(enclosed && field.ends_with('"') ? trim(field.substr(1, field.size() - 2))
                                                      : field);
    line = {end == line.end() || *end == '#' ? end : end + 1, line.end()};
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

TableLayout find_table_layout(const TextFile& file, std::span<const Column> given, Log& log) {
  TableLayout layout;
  std::optional<Header> header;
  bool header_is_comment = true;
  std::optional<std::string_view> first_text;
  Fields fields;

  // Comments, titles and a header may stand above the first row, which is mostly numbers.
  for (std::string_view rest = file.text(); layout.rows.empty();) {
    const auto line = take_line(rest);
    if (!line) throw input_error("{} holds no particles: it has no row of numbers", file.name());

    if (auto named = parse_header(*line); named && header_is_comment) {
      header = std::move(named);
      header_is_comment = is_comment(*line);
      continue;
    }
    layout.separator = separator_of(*line);
    split_fields(*line, layout.separator, fields);
    if (fields.empty()) continue;
    const auto numbers = std::ranges::count_if(fields, is_number);
    if (2 * numbers > std::ssize(fields) || (numbers > 0 && !header_is_comment)) {
      layout.rows = {line->begin(), file.text().end()};
    } else if (!first_text) {
      first_text = *line;
    }
  }

  // A comment that only mentions x and y, or has other columns than the rows, is no header.
  if (header && header_is_comment && header->columns.size() != fields.size()) {
    if (given.empty() && !find_column_problem(header->columns)) {
      log.note("{}: this comment is not taken as the header, since the rows have {} columns",
               file.place(header->line), fields.size());
    }
    header.reset();
  }
  if (first_text && !header && given.empty()) {
    throw file.error(*first_text,
                     "{} is neither a row of numbers nor a header that names m, x, y, vx and vy; "
                     "start it with # to skip it, or set particles.columns",
                     in_quotes(*first_text));
  }
  if (first_text) log.note("{}: skipping {}", file.place(*first_text), in_quotes(*first_text));

  if (!given.empty()) {
    layout.columns.assign(given.begin(), given.end());
  } else {
    layout.columns = header ? header_columns(file, *header, log)
                            : default_columns(file, layout.rows, fields.size());
  }
  return layout;
}

}  // namespace sparsec
