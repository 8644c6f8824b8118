#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

namespace sparsec {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr double minute = 60;
constexpr double hour = 60 * minute;
constexpr double day = 24 * hour;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

template <class T>
std::errc parse_whole(std::string_view token, T& value) {
  const char* end = std::to_address(token.end());
  const auto result = std::from_chars(std::to_address(token.begin()), end, value);
  return result.ptr == end ? result.ec : std::errc::invalid_argument;
}

/// Removes and returns the start of `text`, up to the first character that is not in `set`.
std::string_view take_leading(std::string_view& text, std::string_view set) {
  const std::string_view head = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(head.size());
  return head;
}

std::optional<double> unit_seconds(std::string_view unit) {
  if (unit == "s" || unit == "sec") return 1;
  if (unit == "m" || unit == "min") return minute;
  if (unit == "h") return hour;
  if (unit == "d") return day;
  return std::nullopt;
}

/// [days-]hours:minutes:seconds
std::optional<double> parse_clock(std::string_view text) {
  const std::array<std::pair<std::string_view, double>, 4> parts{
      {{"-", day}, {":", hour}, {":", minute}, {"", 1}}};
  const bool has_days = text.find('-') != std::string_view::npos;
  double seconds = 0;
  for (const auto& [separator, unit] : std::span(parts).subspan(has_days ? 0 : 1)) {
    const auto count = parse_real(take_leading(text, "0123456789"));
    if (!count || take_leading(text, "-:") != separator) return std::nullopt;
    seconds += *count * unit;
  }
  return text.empty() ? std::optional(seconds) : std::nullopt;
}

/// The cut falls between the characters of UTF-8 text, each of which has at most four bytes.
std::string cut_short(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return std::string(text);
  const auto continues = [](unsigned char byte) { return (byte & 0xc0U) == 0x80U; };
  std::size_t end = longest;
  while (longest - end < 3 && continues(text[end])) --end;
  return fmt::format("{}...", text.substr(0, end));
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& line) {
  const auto* const first = std::ranges::find_if_not(line, is_blank);
  const auto* const end = std::find_if(first, line.end(), is_blank);
  line = {end, line.end()};
  return {first, end};
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::iscntrl(byte) != 0 && c != '\n') {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

std::string abridged(std::string_view text) { return cut_short(text, 200); }

std::string in_quotes(std::string_view text) {
  return fmt::format("\"{}\"", printable(cut_short(text, 60)));
}

std::string counted(std::int64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with('y')) return fmt::format("{} {}ies", digits, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}s", digits, noun);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  // From 999.5 up, three digits would round to 1e+03.
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string format_duration(double seconds) {
  if (seconds < 1) return fmt::format("{:.2f} s", seconds);
  if (seconds < 2 * minute) return fmt::format("{:.1f} s", seconds);
  if (seconds < 2 * hour) return fmt::format("{:.1f} min", seconds / minute);
  if (seconds < 2 * day) return fmt::format("{:.1f} h", seconds / hour);
  return fmt::format("{:.1f} days", seconds / day);
}

std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> candidates) {
  const auto distance = [&](std::string_view other) {
    if (word.size() > 2 * other.size()) return word.size();  // too far, whatever its letters
    return edit_distance(lower_case(word), lower_case(other));
  };
  const std::string_view nearest = std::ranges::min(candidates, {}, distance);
  return 2 * distance(nearest) <= word.size() ? std::optional(nearest) : std::nullopt;
}

std::optional<double> parse_real(std::string_view token) {
  if (token.starts_with('+') && !token.starts_with("+-")) token.remove_prefix(1);
  double value = 0;
  if (parse_whole(token, value) == std::errc{}) return value;

  constexpr std::string_view typeset_minus = "\u2212";
  std::string plain(token);
  if (plain.starts_with(typeset_minus)) plain.replace(0, typeset_minus.size(), 1, '-');
  std::ranges::replace_if(plain, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  const std::errc status = parse_whole(plain, value);
  if (status == std::errc{}) return value;
  // from_chars does not say whether the value was too small or too large; strtod does.
  if (status == std::errc::result_out_of_range) return std::strtod(plain.c_str(), nullptr);
  return std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view token) {
  std::int64_t value = 0;
  if (parse_whole(token, value) == std::errc{}) return value;
  const auto real = parse_real(token);
  if (!real || *real != std::trunc(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<double> parse_duration(std::string_view text) {
  text = trim(text);
  if (text.find(':') != std::string_view::npos) return parse_clock(text);
  std::optional<double> seconds;
  while (!text.empty()) {
    const auto count = parse_real(take_leading(text, "0123456789."));
    const auto unit = unit_seconds(trim(take_leading(text, " abcdefghijklmnopqrstuvwxyz")));
    if (!count || !unit) return std::nullopt;
    seconds = seconds.value_or(0) + *count * *unit;
  }
  return seconds;
}

}  // namespace sparsec
