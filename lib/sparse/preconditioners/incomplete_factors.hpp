#pragma once

#include <vector>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// The entries on one side of the diagonal, by rows, with rising columns.
template <class T>
struct Triangle {
  std::vector<LocalIndex> row_starts{0};
  std::vector<LocalIndex> columns;
  std::vector<T> values;

  std::size_t size() const { return row_starts.size() - 1; }
  auto entries_of(std::size_t row) const {
    return std::views::iota(row_starts[row], row_starts[row + 1]);
  }
};

/// (I + L) D (I + U), which equals a rank's square part of A wherever that has an entry, and so has
/// no fill: ILU(0). For a Hermitian matrix U = L^H, which is IC(0).
template <class T>
struct IncompleteFactors {
  Triangle<T> lower;
  Triangle<T> upper;
  std::vector<T> inverse_pivots;

  /// Pivots that were next to zero, and were replaced by their row's largest entry.
  GlobalIndex replaced_pivots = 0;
  /// The part of itself by which the diagonal had to grow (Manteuffel 1980).
  double shift = 0;
};

/// If `definite`, only the lower triangle is read, and D is made positive.
template <class T>
IncompleteFactors<T> factor_incompletely(const MatrixRows<T>& matrix, bool definite);

}  // namespace sparsec
