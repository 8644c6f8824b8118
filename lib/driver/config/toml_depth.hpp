#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace sparsec {

constexpr int deepest_toml = 16;

/// The position at which brackets, or the parts of a dotted key, first go deeper than that. toml++
/// walks its tables by recursion, and sets no limit to dotted keys.
std::optional<std::size_t> find_deep_nesting(std::string_view text);

}  // namespace sparsec
