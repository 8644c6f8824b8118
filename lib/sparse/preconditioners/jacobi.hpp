#pragma once

#include <vector>

#include "core/scalar.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// 1 / |a_ii| for each of this rank's rows. The magnitude keeps the preconditioner positive
/// definite, as CG needs, for a negative definite matrix too. No diagonal entry may be zero.
template <class T>
std::vector<RealOf<T>> inverse_diagonal(const MatrixRows<T>& matrix);

}  // namespace sparsec
