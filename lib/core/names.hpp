#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sparsec {

/// The `name` of each entry of a table.
template <class Table>
std::vector<std::string_view> names_in(const Table& table) {
  std::vector<std::string_view> names;
  names.reserve(std::size(table));
  for (const auto& entry : table) names.push_back(entry.name);
  return names;
}

/// The words by which users name the values of an enum, in the order of those.
template <class Enum, std::size_t Count>
struct Names {
  std::array<const char*, Count> words;

  const char* of(Enum value) const { return words[static_cast<std::size_t>(value)]; }

  /// Nothing for any other word, such as "auto".
  std::optional<Enum> find(std::string_view word) const {
    const auto* const found = std::ranges::find(words, word);
    if (found == words.end()) return std::nullopt;
    return static_cast<Enum>(found - words.begin());
  }

  Enum at(std::string_view word) const {
    if (const std::optional<Enum> value = find(word)) return *value;
    throw input_error("there is no choice {}", in_quotes(word));
  }

  std::vector<std::string_view> all() const { return {words.begin(), words.end()}; }
};

}  // namespace sparsec
