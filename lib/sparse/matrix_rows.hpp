#pragma once

#include <cstddef>
#include <ranges>
#include <vector>

#include "comm/communicator.hpp"

namespace sparsec {

template <class T>
struct Entry {
  GlobalIndex row;
  GlobalIndex column;
  T value;
};

/// One rank's rows of a matrix on the host, as readers and models make them, and as storage formats
/// and preconditioners take them. Within a row the columns rise, and none is there twice.
template <class T>
struct MatrixRows {
  Partition partition;
  GlobalIndex first_row;
  std::vector<std::size_t> row_starts;  ///< one more than there are rows
  std::vector<GlobalIndex> columns;
  std::vector<T> values;

  std::size_t size() const { return row_starts.size() - 1; }
  GlobalIndex global_row(std::size_t row) const {
    return first_row + static_cast<GlobalIndex>(row);
  }
  auto entries_of(std::size_t row) const {
    return std::views::iota(row_starts[row], row_starts[row + 1]);
  }
};

/// Sends each entry to the rank that owns its row. Entries at the same place are added, in the
/// order of the ranks that gave them.
template <class T>
MatrixRows<T> assemble(const Communicator& comm, GlobalIndex rows, std::vector<Entry<T>> entries);

/// A times a vector of ones.
template <class T>
std::vector<T> row_sums(const MatrixRows<T>& matrix);

}  // namespace sparsec
