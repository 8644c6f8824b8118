// Where a matrix has entries, whatever their type. It is all that partitions and orderings need.
#pragma once

#include <span>
#include <vector>

#include "comm/communicator.hpp"

namespace sparsec {

template <class T>
struct MatrixRows;

/// A view of one rank's rows.
struct PatternRows {
  template <class T>
  explicit PatternRows(const MatrixRows<T>& matrix)
      : total_rows(matrix.partition.total()),
        first_row(matrix.first_row),
        starts(matrix.row_starts),
        columns(matrix.columns) {}

  std::size_t size() const { return starts.size() - 1; }
  GlobalIndex end_row() const { return first_row + static_cast<GlobalIndex>(size()); }
  std::span<const GlobalIndex> row(std::size_t local_row) const {
    return columns.subspan(starts[local_row], starts[local_row + 1] - starts[local_row]);
  }

  GlobalIndex total_rows;
  GlobalIndex first_row;
  std::span<const std::size_t> starts;
  std::span<const GlobalIndex> columns;
};

/// A pattern that is small enough for one rank and for 32 bits. Within a row the columns rise.
struct Pattern {
  std::vector<int> starts{0};
  std::vector<int> columns;

  int size() const { return static_cast<int>(starts.size()) - 1; }
  std::span<const int> row(int i) const {
    return std::span(columns).subspan(starts[i], starts[i + 1] - starts[i]);
  }

  /// Makes a row of the columns added since the last one, which may repeat and be in any order.
  void end_row();
};

/// The rows of all ranks on the root; no rows elsewhere.
Pattern gather_on_root(const Communicator& comm, const Pattern& mine);

/// Has an entry for each block that is not empty. The rows must begin at a block.
Pattern pattern_of_blocks(const PatternRows& rows, int block_size);

/// The pattern of A + A^T without its diagonal: each row lists the neighbours of a vertex.
Pattern undirected_graph(const Pattern& square);

}  // namespace sparsec
