#pragma once

#include <array>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// Points along x, y and z.
using Grid = std::array<GlobalIndex, 3>;

/// The 7-point Laplacian (6, -1) with Dirichlet walls. Points are numbered with x fastest.
template <class T>
MatrixRows<T> poisson_matrix(const Communicator& comm, const Grid& grid);

}  // namespace sparsec
