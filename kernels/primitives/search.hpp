#pragma once

#include <cstddef>

#include "core/portable.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

/// How many leading indices below `count` satisfy `is_before`, which must hold for no later ones.
template <class IsBefore>
SPARSEC_PORTABLE std::size_t count_leading(std::size_t count, const IsBefore& is_before) {
  std::size_t low = 0;
  while (low < count) {
    const std::size_t middle = low + (count - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

template <class T>
SPARSEC_PORTABLE std::size_t count_below(In<T> sorted, T value) {
  return count_leading(sorted.size(), [&](std::size_t k) { return sorted[k] < value; });
}

}  // namespace sparsec::kernels
