#include "sparse/files/market_header.hpp"

#include <vector>

#include "core/text.hpp"
#include "io/text_file.hpp"
#include "io/text_scan.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

constexpr std::string_view banner_word = "matrixmarket";

bool is_banner(std::string_view line) {
  const std::size_t word = line.find_first_not_of("% \t");
  return line.starts_with('%') && word != std::string_view::npos &&
         lower_case(line.substr(word, banner_word.size())) == banner_word;
}

std::optional<ValueKind> field_named(std::string_view name) {
  if (name == "real" || name == "double") return ValueKind::real;
  if (name == "integer" || name == "unsigned-integer") return ValueKind::integer;
  if (name == "pattern") return ValueKind::pattern;
  if (name == "complex") return ValueKind::complex;
  return std::nullopt;
}

std::optional<Symmetry> symmetry_named(std::string_view name) {
  using enum Symmetry;
  for (const Symmetry symmetry : {general, symmetric, skew, hermitian}) {
    if (name == name_of(symmetry)) return symmetry;
  }
  return std::nullopt;
}

void apply_banner(Input& input, Offset at, std::string_view banner, MarketHeader& header,
                  Log& log) {
  bool has_field = false;
  std::string_view rest = banner.substr(lower_case(banner).find(banner_word) + banner_word.size());
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
    const std::string name = lower_case(word);
    if (const auto field = field_named(name)) {
      header.field = *field;
      has_field = true;
    } else if (const auto symmetry = symmetry_named(name)) {
      header.symmetry = *symmetry;
    } else if (name == "array") {
      header.dense = true;
    } else if (name == "vector") {
      header.vector = true;
    } else if (name != "matrix" && name != "coordinate") {
      throw input.error(at,
                        "unknown word {} in the banner, which should read like "
                        "\"%%MatrixMarket matrix coordinate real general\"",
                        in_quotes(word));
    }
  }
  if (header.dense && header.field == ValueKind::pattern) {
    throw input.error(at, "an array has values, so it cannot be a pattern");
  }
  if (!has_field) log.note("the banner of {} names no field; reading it as real", input.name());
}

/// Empty unless the line holds counts and nothing else.
std::vector<GlobalIndex> parse_counts(std::string_view line) {
  std::vector<GlobalIndex> counts;
  for (auto word = take_word(line); !word.empty() && !is_comment(word); word = take_word(line)) {
    const auto count = parse_integer(word);
    if (!count || *count < 0) return {};
    counts.push_back(*count);
  }
  return counts;
}

/// DUNE and OPM write "% ISTL_STRUCT blocked 3 3".
void apply_comment(std::string_view comment, MarketHeader& header) {
  constexpr GlobalIndex largest_block = 1 << 16;
  comment.remove_prefix(std::min(comment.find_first_not_of('%'), comment.size()));
  if (lower_case(take_word(comment)) != "istl_struct") return;
  if (lower_case(take_word(comment)) != "blocked") return;
  const std::vector<GlobalIndex> sides = parse_counts(comment);
  if (sides.size() == 2 && sides[0] == sides[1] && sides[0] > 0 && sides[0] <= largest_block) {
    header.block_size = static_cast<int>(sides[0]);
  }
}

GlobalIndex dense_entries(const MarketHeader& header) {
  if (static_cast<double>(header.rows) * static_cast<double>(header.columns) > 1e18) {
    throw input_error("{}: no file holds {} by {} values", header.place, header.rows,
                      header.columns);
  }
  if (header.symmetry == Symmetry::general) return header.rows * header.columns;
  return header.rows * (header.rows + (header.symmetry == Symmetry::skew ? -1 : 1)) / 2;
}

void apply_size(std::string_view line, MarketHeader& header) {
  const std::vector<GlobalIndex> counts = parse_counts(line);
  const std::size_t expected = (header.vector ? 1 : 2) + (header.dense ? 0 : 1);
  if (counts.size() != expected) {
    throw input_error("{}: expected the size as \"rows{}{}\", but found {}", header.place,
                      header.vector ? "" : " columns", header.dense ? "" : " entries",
                      in_quotes(line));
  }
  header.rows = counts.front();
  if (!header.vector) header.columns = counts[1];
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    throw input_error("{}: a symmetric matrix must be square, but this is {} by {}", header.place,
                      header.rows, header.columns);
  }
  header.entries = header.dense ? dense_entries(header) : counts.back();
}

}  // namespace

std::optional<std::string_view> take_data_line(std::string_view& text) {
  auto line = take_line(text);
  while (line && is_comment(*line)) line = take_line(text);
  return line;
}

bool is_market(std::string_view head) {
  auto line = take_line(head);
  while (line && is_comment(*line) && !is_banner(*line)) line = take_line(head);
  return line && is_banner(*line);
}

bool is_market_without_banner(std::string_view head, Role role) {
  const std::vector<GlobalIndex> size = parse_counts(take_data_line(head).value_or(""));
  if (size.size() != 3 || role == Role::rhs || role == Role::guess) return false;
  if (role == Role::matrix) return true;
  // It could also be three vectors, whose second row is unlikely to look like an entry.
  std::string_view entry = take_data_line(head).value_or("");
  const auto is_index = [&](GlobalIndex limit) {
    return parse_integer(take_word(entry)).value_or(limit + 1) <= limit;
  };
  return std::ranges::max(size) < GlobalIndex{1} << 62U && is_index(size[0]) && is_index(size[1]);
}

MarketHeader read_market_header(Input& input, Log& log) {
  MarketHeader header;
  header.format = "Matrix Market";
  bool has_banner = false;
  LineReader lines(input, start_of_text(input));
  while (const auto found = lines.next()) {
    if (std::cmp_greater(lines.line_offset(), longest_text_header)) {
      throw input_error("{} has no line with the size in its first {}; is it damaged?",
                        input.name(), format_bytes(longest_text_header));
    }
    const std::string_view line = trim(*found);
    if (line.empty()) continue;
    if (!has_banner && is_banner(line)) {
      apply_banner(input, lines.line_offset(), line, header, log);
      has_banner = true;
    } else if (is_comment(line)) {
      apply_comment(line, header);
    } else {
      if (!has_banner) {
        log.note("{} has no %%MatrixMarket banner; reading it as coordinate real general",
                 input.name());
      }
      header.place = input.place(lines.line_offset());
      header.body = lines.next_offset();
      apply_size(line, header);
      return header;
    }
  }
  throw input_error("{} holds no matrix: it has no line with the size", input.name());
}

}  // namespace sparsec
