#include "nbody/files/table_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "nbody/files/table_fields.hpp"

namespace sparsec {
namespace {

bool is_known(Column column) { return column != Column::ignored; }

/// "type" is too common a word to show that a comment lists columns.
bool is_telling(Column column) { return is_known(column) && column != Column::type; }

/// Units, as in "x [kpc]" or "m (1e10 Msun)", are no columns.
std::string without_brackets(std::string_view text) {
  std::string plain;
  int depth = 0;
  for (const char c : text) {
    if (c == '[' || c == '(') ++depth;
    if (depth == 0) plain += c;
    if ((c == ']' || c == ')') && depth > 0) --depth;
  }
  return plain;
}

/// A line above the rows, read as if it named the columns.
struct Header {
  std::string_view line;
  std::vector<std::string> names;
  std::vector<Column> columns;

  explicit Header(std::string_view text) : line(text) {
    text.remove_prefix(std::min(text.find_first_not_of("# \t"), text.size()));
    std::string plain = without_brackets(text);
    if (is_table_comment(line))
      std::ranges::replace_if(plain, [](char c) { return c == ',' || c == ';' || c == ':'; }, ' ');
    Fields fields;
    split_fields(plain, separator_of(plain), fields);
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
    names.assign(fields.begin(), fields.end());
    std::ranges::transform(fields, std::back_inserter(columns), column_named);
  }

  /// A comment may lead up to the names, as in "# The columns are m x y ...".
  void drop_lead_in(std::size_t count) {
    if (columns.size() <= count) return;
    const auto lead_in =
        std::find_if(columns.begin(), columns.end() - count, is_telling) - columns.begin();
    columns.erase(columns.begin(), columns.begin() + lead_in);
    names.erase(names.begin(), names.begin() + lead_in);
  }
};

/// What stands above the rows.
struct Preamble {
  std::vector<std::string_view> comments;
  std::vector<std::string_view> titles;  ///< text that is neither a comment nor the header
  std::optional<Header> header;
  std::optional<std::string_view> first_row;
};

bool is_mostly_numbers(const Fields& fields) {
  const auto numbers = std::ranges::count_if(fields, [](std::string_view field) {
    return parse_real(field.substr(0, field.find(','))).has_value();
  });
  return 2 * numbers > std::ssize(fields);
}

/// Catalogues put a row of units, or one of dashes, under the header.
bool is_under_header(std::string_view line, const Fields& fields) {
  if (line.find_first_not_of("-= \t,;") == std::string_view::npos) return true;
  constexpr std::array units{"pc", "kpc", "mpc", "au", "km", "cm", "m", "kg", "msun", "msol"};
  std::string text = lower_case(line);
  std::ranges::replace_if(text, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  Fields words;
  split_fields(text, ' ', words);
  // One unit may have a scale, as in "1e10 Msun". More numbers make the row a particle.
  const auto numbers = std::ranges::count_if(
      fields, [](std::string_view field) { return parse_real(take_word(field)).has_value(); });
  const auto named = std::ranges::count_if(
      words, [&](std::string_view word) { return std::ranges::count(units, word) > 0; });
  return numbers <= 1 && named >= 2;
}

Preamble read_preamble(const TextFile& file) {
  constexpr std::size_t most_titles = 100;  // each gets a note
  Preamble preamble;
  Fields fields;
  std::string_view text = file.text().substr(0, longest_text_header + longest_text_line + 1);
  while (const auto line = take_line(text)) {
    if (std::cmp_greater(line->data() - file.text().data(), longest_text_header)) break;
    file.check_length(*line);
    if (preamble.titles.size() > most_titles) {
      throw file.error(preamble.titles.front(),
                       "{} is one of over {} lines that are neither rows of numbers nor comments; "
                       "is this a table of particles?",
                       in_quotes(preamble.titles.front()), most_titles);
    }
    if (is_table_comment(*line)) preamble.comments.push_back(*line);
    split_fields(*line, separator_of(*line), fields);
    if (fields.empty()) continue;
    if (preamble.header && is_under_header(*line, fields)) {
      preamble.titles.push_back(*line);
      continue;
    }
    if (preamble.header || is_mostly_numbers(fields)) {
      preamble.first_row = line;
      break;
    }
    if (Header named(*line);
        has_column(named.columns, Column::x) && has_column(named.columns, Column::y)) {
      preamble.header = std::move(named);
    } else {
      preamble.titles.push_back(*line);
    }
  }
  return preamble;
}

/// Text may be skipped beside a header, or in place of one if the columns are given. Anywhere else
/// it could be a particle.
void skip_titles(const TextFile& file, const Preamble& preamble, bool columns_given, Log& log) {
  for (const std::string_view title : preamble.titles) {
    const bool stands_for_header = columns_given && preamble.titles.size() == 1;
    if (!preamble.header && !stands_for_header) {
      throw file.error(title,
                       "{} is neither a row of numbers nor a header that names m, x, y, vx and vy; "
                       "correct it, start it with # to skip it, or set particles.columns",
                       in_quotes(title));
    }
    log.note("{}: skipping {}", file.place(title), in_quotes(title));
  }
}

/// The last comment that names all of `count` columns.
std::optional<Header> header_in_comments(const Preamble& preamble, std::size_t count) {
  std::optional<Header> found;
  for (const std::string_view comment : preamble.comments) {
    Header header(comment);
    header.drop_lead_in(count);
    if (header.columns.size() == count && !find_column_problem(header.columns)) found = header;
  }
  return found;
}

std::vector<Column> header_columns(const TextFile& file, const Header& header, Log& log) {
  if (const auto problem = find_column_problem(header.columns)) {
    throw file.error(header.line, "{}; correct this header, or set particles.columns", *problem);
  }
  const std::string place = file.place(header.line);
  for (std::size_t k = 0; k < header.columns.size(); ++k) {
    if (is_known(header.columns[k]) || header.names[k].empty()) continue;
    log.note("{}: column {} is not used", place, in_quotes(header.names[k]));
  }
  return header.columns;
}

/// Whether a comment lists columns, and has them elsewhere than `assumed` does.
bool contradicts(const Header& comment, std::span<const Column> assumed) {
  std::vector<Column> known;
  std::ranges::copy_if(comment.columns, std::back_inserter(known), is_telling);
  const bool names_each = comment.columns.size() == assumed.size() && known.size() >= 2;
  if (names_each && (has_column(known, Column::mass) || has_column(known, Column::vx))) {
    return !std::ranges::equal(comment.columns, assumed, [](Column named, Column column) {
      return !is_known(named) || named == column;
    });
  }
  const bool in_that_order = std::ranges::is_sorted(known) && std::ranges::includes(assumed, known);
  return !find_column_problem(known) && !in_that_order;
}

std::vector<Column> default_columns(const TextFile& file, const Preamble& preamble,
                                    std::string_view row, std::size_t count, Log& log) {
  using enum Column;
  std::vector<Column> columns;
  if (count == 5) columns = {mass, x, y, vx, vy};
  if (count == 7) columns = {mass, x, y, z, vx, vy, vz};
  if (count == 8) columns = {id, mass, x, y, z, vx, vy, vz};
  constexpr std::string_view remedy = "Name the columns in a first line, or in particles.columns";
  if (columns.empty()) {
    throw file.error(row,
                     "this row has {} and the table has no header. Without one, 7 columns are "
                     "\"m x y z vx vy vz\", 8 have \"id\" first and 5 are \"m x y vx vy\". {}",
                     counted(static_cast<GlobalIndex>(count), "column"), remedy);
  }
  Fields names(count);
  std::ranges::transform(columns, names.begin(),
                         [](Column column) { return column_names[static_cast<int>(column)]; });
  for (const std::string_view comment : preamble.comments) {
    if (!contradicts(Header(comment), columns)) continue;
    throw file.error(
        comment, "this comment does not name all {} columns, nor agree with the usual \"{}\". {}",
        count, fmt::join(names, " "), remedy);
  }
  log.info("{} has no header; its columns are taken as {}", file.name(), fmt::join(names, " "));
  return columns;
}

}  // namespace

TableLayout find_table_layout(const TextFile& file, std::span<const Column> given, Log& log) {
  const Preamble preamble = read_preamble(file);
  skip_titles(file, preamble, !given.empty(), log);
  if (!preamble.first_row) {
    const bool is_long = file.text().size() > longest_text_header;
    throw input_error("{} holds no particles: it has no row of numbers{}", file.name(),
                      is_long ? " in its first " + format_bytes(longest_text_header) : "");
  }
  const std::string_view row = *preamble.first_row;
  TableLayout layout{
      separator_of(row), {given.begin(), given.end()}, {row.begin(), file.text().end()}};
  if (!given.empty()) return layout;

  Fields fields;
  split_fields(row, layout.separator, fields);
  while (fields.back().empty()) fields.pop_back();
  const auto header =
      preamble.header ? preamble.header : header_in_comments(preamble, fields.size());
  layout.columns = header ? header_columns(file, *header, log)
                          : default_columns(file, preamble, row, fields.size(), log);
  return layout;
}

}  // namespace sparsec
