#pragma once

#include <span>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// The order of a block's values.
enum class BlockOrder { by_rows, by_columns };

/// One rank's rows as a C or Fortran program holds them, in CSR or, with blocks, in BCSR. The
/// ranks' rows follow each other. Columns are global; they may be in any order, and repeats are
/// added.
template <class T>
struct IndexArrays {
  /// One more than there are rows of blocks, from `base` up. It may be empty if there are none.
  std::span<const GlobalIndex> row_starts;
  std::span<const GlobalIndex> columns;  ///< of blocks
  std::span<const T> values;             ///< block after block
  int base = 0;                          ///< 0 or 1, for row_starts and columns alike
  int block_rows = 1;
  int block_columns = 1;
  BlockOrder block_order = BlockOrder::by_rows;
};

/// Copies the arrays of a square matrix. Each rank keeps the rows that it gives, and all ranks
/// throw if any one's arrays are bad.
template <class T>
MatrixRows<T> matrix_from_arrays(const Communicator& comm, const IndexArrays<T>& arrays);

}  // namespace sparsec
