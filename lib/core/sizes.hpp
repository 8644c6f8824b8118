#pragma once

#include <concepts>
#include <cstdint>

#include "core/portable.hpp"

namespace sparsec {

/// A row or particle number, or a count of them, over all ranks.
using GlobalIndex = std::int64_t;

/// A position in one rank's arrays.
using LocalIndex = std::uint32_t;

template <std::integral T>
SPARSEC_PORTABLE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral T>
SPARSEC_PORTABLE constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace sparsec
