#pragma once

#include <optional>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// What the choice of a solver rests on. The same on all ranks.
struct MatrixFacts {
  GlobalIndex rows;
  GlobalIndex nonzeros;
  /// An estimate of |A - A^H| / |A| in the Frobenius norm, without the diagonal's real part.
  double asymmetry;
  /// There are entries off the diagonal, and all lie on one side of it.
  bool triangular;
  /// The first row whose diagonal entry is zero or absent.
  std::optional<GlobalIndex> zero_diagonal;
  /// The diagonal has real parts of both signs.
  bool mixed_diagonal;
  /// The same, without rows that only set their unknown.
  bool mixed_interior = mixed_diagonal;
  /// The mean of |a row's sum / its diagonal entry|, without those too. For diffusion with fixed
  /// walls, it is one over the number of points from wall to wall.
  double leakage = 1;

  /// Hermitian, if it is complex. Allows for values that were rounded when they were printed.
  bool symmetric() const { return asymmetry < 1e-7; }
  bool may_be_definite() const { return symmetric() && !zero_diagonal && !mixed_diagonal; }
};

template <class T>
MatrixFacts examine(const Communicator& comm, const MatrixRows<T>& matrix);

/// The side, up to 6, of the square blocks that would store a sample of the rows in the fewest
/// bytes.
template <class T>
int find_block_size(const Communicator& comm, const MatrixRows<T>& matrix);

}  // namespace sparsec
