// Small pieces of text for messages, and the numbers and durations that users write.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sparsec {

std::string lower_case(std::string_view text);

/// Without leading and trailing blanks.
std::string_view trim(std::string_view text);

/// Removes and returns the next word; empty if there is none.
std::string_view take_word(std::string_view& line);

/// With control characters spelled as \xNN, so that a user's bytes cannot steer a terminal.
std::string printable(std::string_view text);

/// Cut short if it is too long for a message.
std::string abridged(std::string_view text);

/// In quotes, and cut short if long.
std::string in_quotes(std::string_view text);

/// "1 rank", "12,000 particles".
std::string counted(std::int64_t count, std::string_view noun);

std::string format_bytes(double bytes);
std::string format_duration(double seconds);

/// The candidate that is the fewest edits away from `word`, unless it is too far to be meant.
std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> candidates);

/// The value of a whole token, such as `.45`, `+1` or Fortran's `1.5D+03`. It may be infinite or
/// NaN.
std::optional<double> parse_real(std::string_view token);

/// The value of a whole token, such as `12` or `1.2e+01`.
std::optional<std::int64_t> parse_integer(std::string_view token);

/// The seconds in "90s", "1h30min", "2 d" or Slurm's "1-12:00:00".
std::optional<double> parse_duration(std::string_view text);

}  // namespace sparsec
