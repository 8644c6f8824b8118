#pragma once

#include <vector>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// The solver works on diag(rows) A diag(columns). The factors are powers of two, so that changes
/// no digit of any product, and the user's residual follows exactly from the solver's.
struct Scaling {
  std::vector<double> rows;  ///< both are empty if the matrix was left as it is
  std::vector<double> columns;
  std::vector<double> row_maxima;  ///< of A; 1 for an empty row

  double of_row(std::size_t row) const { return rows.empty() ? 1 : rows[row]; }
  double of_column(std::size_t column) const { return columns.empty() ? 1 : columns[column]; }
};

enum class ScalingKind {
  none,
  symmetric,  ///< the same factors on both sides
  general,
};

/// If the largest entries of the rows or columns differ widely, or are far from 1, this brings them
/// all near 1. The result does not depend on the ranks.
template <class T>
Scaling equilibrate(const Communicator& comm, MatrixRows<T>& matrix, ScalingKind kind);

/// Gives the matrix the factors that another one got.
template <class T>
Scaling scale_like(const Communicator& comm, MatrixRows<T>& matrix, Scaling other);

}  // namespace sparsec
