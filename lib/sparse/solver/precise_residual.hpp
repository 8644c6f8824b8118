#pragma once

#include "sparse/linear_system.hpp"

namespace sparsec {

/// b - A x, computed on the host in long double and rounded once. All ranks call it together.
template <class T>
DenseRows<T> precise_residual(const Communicator& comm, const MatrixRows<T>& matrix,
                              const DenseRows<T>& x, DenseRows<T> b);

}  // namespace sparsec
