#pragma once

#include "sparse/linear_system.hpp"

namespace sparsec {

/// b - A x, summed on the host in two ways that owe nothing to the matrix's format.
template <class T>
struct HostResiduals {
  DenseRows<T> plain;    ///< in double and in the order of the columns, as a user's own check is
  DenseRows<T> precise;  ///< in long double
};

/// All ranks call it together.
template <class T>
HostResiduals<T> host_residuals(const Communicator& comm, const MatrixRows<T>& matrix,
                                const DenseRows<T>& x, const DenseRows<T>& b);

}  // namespace sparsec
