#pragma once

#include <optional>

#include "sparse/dense_rows.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// This rank's part of A X = B, on the host.
template <class T>
struct LinearSystem {
  MatrixRows<T> matrix;
  DenseRows<T> rhs;
  DenseRows<T> initial;  ///< as wide as rhs
  /// Vectors that A nearly annihilates, such as rigid-body modes: from 1 to 8, for multigrid.
  std::optional<DenseRows<double>> near_nullspace;
};

}  // namespace sparsec
