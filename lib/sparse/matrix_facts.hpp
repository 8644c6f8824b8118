#pragma once

#include <optional>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// What the choice of a solver rests on. The same on all ranks.
struct MatrixFacts {
  GlobalIndex rows;
  GlobalIndex nonzeros;
  /// An estimate of |A - A^T| / |A| over the entries off the diagonal, in the Frobenius norm.
  double asymmetry;
  /// There are entries off the diagonal, and all lie on one side of it.
  bool triangular;
  /// The first row whose diagonal entry is zero or absent.
  std::optional<GlobalIndex> zero_diagonal;

  /// Allows for values that were rounded when they were printed.
  bool symmetric() const { return asymmetry < 1e-7; }
};

template <class T>
MatrixFacts examine(const Communicator& comm, const MatrixRows<T>& matrix);

}  // namespace sparsec
