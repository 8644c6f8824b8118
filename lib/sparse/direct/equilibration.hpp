#pragma once

#include <span>
#include <vector>

#include "sparse/partition/pattern.hpp"

namespace sparsec {

/// Powers of two that bring the largest entry of each row and column near 1, with no rounding.
/// Entry (i, j) is to be multiplied by 2^(rows[i] + columns[j]).
struct Equilibration {
  std::vector<int> rows;
  std::vector<int> columns;
  double strong_diagonal;  ///< the share of diagonal entries that are then 1/8 or more
};

/// `sizes` are the binary logarithms of the entries' magnitudes, which are minus infinity for
/// zeros.
Equilibration equilibrate(const Pattern& pattern, std::span<const double> sizes);

}  // namespace sparsec
