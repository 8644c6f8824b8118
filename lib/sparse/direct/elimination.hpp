// The order in which to eliminate the unknowns, and the fill that it will make.
#pragma once

#include <vector>

#include "sparse/partition/pattern.hpp"

namespace sparsec {

enum class Pivoting {
  diagonal,  ///< on the diagonal unless it is tiny. The counts hold if it never is
  partial,   ///< on the largest entry of the column. The counts are upper bounds
};

struct Elimination {
  Pivoting pivoting;
  std::vector<int> order;  ///< the unknown that goes first, second, and so on
  double fill;             ///< entries in each of the two factors, with the diagonal
  double flops;
};

Elimination plan_elimination(const Pattern& pattern, Pivoting pivoting);

/// Where each index stands in the order.
std::vector<int> positions_in(std::span<const int> order);

}  // namespace sparsec
