#include "sparse/files/market_entry.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "io/text_file.hpp"
#include "io/text_scan.hpp"

namespace sparsec {
namespace {

/// The text must end with a line end, at which every loop stops.
class Scanner {
 public:
  explicit Scanner(std::string_view text)
      : at_(std::to_address(text.begin())), end_(std::to_address(text.end())) {}

  const char* position() const { return at_; }

  bool index(GlobalIndex limit, GlobalIndex& result) {
    skip_blanks();
    const bool is_index = digits(result) && result >= 1 && result <= limit;
    --result;
    return is_index;
  }

  bool number(double& result) {
    if (!skip_blanks()) return false;
    const char* const start = at_;
    if (short_number(result)) return true;
    const auto [end, problem] = std::from_chars(start, end_, result);
    at_ = end;
    return problem == std::errc{} && std::isfinite(result);
  }

  bool line_end() {
    skip_blanks();
    if (*at_ != '\n' && *at_ != '\r') return false;
    ++at_;
    if (at_ != end_ && *at_ == '\n') ++at_;
    return true;
  }

 private:
  bool skip_blanks() {
    const char* const start = at_;
    while (*at_ == ' ' || *at_ == '\t') ++at_;
    return at_ != start;
  }

  bool digits(GlobalIndex& result) {
    constexpr std::ptrdiff_t most = 18;  // more could overflow
    const char* const start = at_;
    std::uint64_t value = 0;
    for (; is_at_digit(); ++at_) value = 10 * value + (*at_ - '0');
    result = static_cast<GlobalIndex>(value & INT64_MAX);
    return at_ != start && at_ - start <= most;
  }

  /// Numbers like 4 and -0.25 are common, and from_chars takes as long for them as for any other.
  /// Both sides of the division are exact, so it rounds as from_chars would.
  bool short_number(double& result) {
    static constexpr std::array powers_of_ten{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    const bool negative = *at_ == '-';
    at_ += negative ? 1 : 0;
    GlobalIndex value = 0;
    if (!digits(value) || value >= 1'000'000'000) return false;
    std::size_t decimals = 0;
    if (*at_ == '.') {
      for (++at_; is_at_digit() && decimals + 1 < powers_of_ten.size(); ++at_, ++decimals) {
        value = 10 * value + (*at_ - '0');
      }
    }
    if (*at_ > ' ') return false;
    result = std::copysign(static_cast<double>(value) / powers_of_ten[decimals], negative ? -1 : 1);
    return true;
  }

  bool is_at_digit() const { return *at_ >= '0' && *at_ <= '9'; }

  const char* at_;
  const char* end_;
};

GlobalIndex parse_index(std::string_view word, std::string_view what, GlobalIndex limit) {
  const auto index = parse_integer(word);
  if (!index) throw TextFault(word, "the {} is {}, not a whole number", what, in_quotes(word));
  if (*index < 1 || *index > limit) {
    throw TextFault(word, "{} {} is not between 1 and {}{}", what, *index, limit,
                    *index == 0 ? "; Matrix Market counts from 1" : "");
  }
  return *index - 1;
}

}  // namespace

[[gnu::flatten]]  // keeps the scanner in registers
std::size_t
parse_usual_entry(const MarketHeader& header, std::string_view text, ParsedEntry& entry) {
  if (!text.ends_with('\n') && !text.ends_with('\r')) return 0;
  Scanner scanner(text);
  const bool is_usual = scanner.index(header.rows, entry.place.row) &&
                        (header.vector || scanner.index(header.columns, entry.place.column)) &&
                        (header.field == ValueKind::pattern || scanner.number(entry.parts[0])) &&
                        (!header.complex() || scanner.number(entry.parts[1])) && scanner.line_end();
  return is_usual ? scanner.position() - std::to_address(text.begin()) : 0;
}

ParsedEntry parse_entry(const MarketHeader& header, std::string_view line) {
  const bool pattern = header.field == ValueKind::pattern;
  std::string_view rest = line;
  const std::string_view row = take_word(rest);
  const std::string_view column = header.vector ? "1" : take_word(rest);
  const std::string_view real = pattern ? "1" : take_word(rest);
  const std::string_view imaginary = header.complex() ? take_word(rest) : "0";
  const std::string_view surplus = take_word(rest);
  if (column.empty() || real.empty() || imaginary.empty() ||
      !(surplus.empty() || is_comment(surplus))) {
    const std::string_view value = header.complex() ? " real imaginary" : " value";
    throw TextFault(line, "expected \"row{}{}\", but found {}", header.vector ? "" : " column",
                    pattern ? "" : value, in_quotes(line));
  }
  return {{parse_index(row, "row", header.rows), parse_index(column, "column", header.columns)},
          {finite_number(real), finite_number(imaginary)}};
}

}  // namespace sparsec
