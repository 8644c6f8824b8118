#include "sparse/files/market_header.hpp"

#include <vector>

#include "core/text.hpp"

namespace sparsec {
namespace {

using Symmetry = MarketHeader::Symmetry;

constexpr std::string_view banner_word = "matrixmarket";

void apply_banner(const TextFile& file, std::string_view banner, MarketHeader& header) {
  std::string_view rest = banner.substr(lower_case(banner).find(banner_word) + banner_word.size());
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
    const std::string name = lower_case(word);
    if (name == "array") {
      header.dense = true;
    } else if (name == "vector") {
      header.vector = true;
    } else if (name == "pattern") {
      header.pattern = true;
    } else if (name == "symmetric" || name == "hermitian") {
      header.symmetry = Symmetry::symmetric;
    } else if (name == "skew-symmetric") {
      header.symmetry = Symmetry::skew;
    } else if (name == "complex") {
      throw file.error(banner, "the values are complex, and sparsec solves real systems only");
    } else if (name != "matrix" && name != "coordinate" && name != "real" && name != "double" &&
               name != "integer" && name != "general") {
      throw file.error(banner,
                       "unknown word {} in the banner, which should read like "
                       "\"%%MatrixMarket matrix coordinate real general\"",
                       in_quotes(word));
    }
  }
}

/// Empty unless the line holds counts and nothing else.
std::vector<GlobalIndex> parse_counts(std::string_view line) {
  std::vector<GlobalIndex> counts;
  for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
    const auto count = parse_integer(word);
    if (!count || *count < 0) return {};
    counts.push_back(*count);
  }
  return counts;
}

GlobalIndex dense_entries(const TextFile& file, const MarketHeader& header) {
  if (static_cast<double>(header.rows) * static_cast<double>(header.columns) > 1e18) {
    throw file.error(header.size_line, "no file holds {} by {} values", header.rows,
                     header.columns);
  }
  if (header.symmetry == Symmetry::general) return header.rows * header.columns;
  return header.rows * (header.rows + (header.symmetry == Symmetry::skew ? -1 : 1)) / 2;
}

}  // namespace

std::optional<std::string_view> take_data_line(std::string_view& text) {
  auto line = take_line(text);
  while (line && (line->starts_with('%') || line->starts_with('#'))) line = take_line(text);
  return line;
}

bool has_market_banner(std::string_view text) {
  const std::string_view line = take_line(text).value_or("");
  const std::size_t word = line.find_first_not_of("% \t");
  return line.starts_with('%') && word != std::string_view::npos &&
         lower_case(line.substr(word)).starts_with(banner_word);
}

MarketHeader read_market_header(const TextFile& file, Log& log) {
  MarketHeader header;
  header.body = file.text();
  const bool has_banner = has_market_banner(file.text());
  if (has_banner) apply_banner(file, take_line(header.body).value_or(""), header);

  const auto size_line = take_data_line(header.body);
  if (!size_line)
    throw input_error("{} holds no matrix: it has no line with the size", file.name());
  header.size_line = *size_line;
  const std::vector<GlobalIndex> counts = parse_counts(*size_line);
  const std::size_t expected = (header.vector ? 1 : 2) + (header.dense ? 0 : 1);
  if (counts.size() != expected && !has_banner) {
    throw file.error(*size_line,
                     "this is not a Matrix Market file, which starts with \"%%MatrixMarket\". "
                     "Harwell-Boeing and other formats must be converted, as with SciPy's mmwrite");
  }
  if (counts.size() != expected) {
    throw file.error(*size_line, "expected the size as \"rows{}{}\", but found {}",
                     header.vector ? "" : " columns", header.dense ? "" : " entries",
                     in_quotes(*size_line));
  }
  if (!has_banner) {
    log.note("{} has no %%MatrixMarket banner; reading it as coordinate real general", file.name());
  }

  header.rows = counts.front();
  if (!header.vector) header.columns = counts[1];
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    throw file.error(*size_line, "a symmetric matrix must be square, but this is {} by {}",
                     header.rows, header.columns);
  }
  header.entries = header.dense ? dense_entries(file, header) : counts.back();
  return header;
}

}  // namespace sparsec
