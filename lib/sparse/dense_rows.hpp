#pragma once

#include <cstddef>
#include <vector>

namespace sparsec {

/// One rank's rows of one or more vectors on the host, such as the right-hand sides.
template <class T>
struct DenseRows {
  std::size_t width = 1;  ///< how many vectors; the same on all ranks, and never 0
  std::vector<T> values;  ///< row by row

  std::size_t size() const { return values.size() / width; }
  T& operator()(std::size_t row, std::size_t vector) { return values[row * width + vector]; }
  const T& operator()(std::size_t row, std::size_t vector) const {
    return values[row * width + vector];
  }
};

}  // namespace sparsec
