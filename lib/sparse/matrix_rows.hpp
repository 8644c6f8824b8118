#pragma once

#include <cstddef>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "core/host_array.hpp"
#include "core/scalar.hpp"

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
  HostArray<std::size_t> row_starts;  ///< one more than there are rows
  HostArray<GlobalIndex> columns;
  HostArray<T> values;

  std::size_t size() const { return row_starts.size() - 1; }
  GlobalIndex global_row(std::size_t row) const {
    return first_row + static_cast<GlobalIndex>(row);
  }
  auto entries_of(std::size_t row) const {
    return std::views::iota(row_starts[row], row_starts[row + 1]);
  }
};

/// Calls body(row) for each of so many rows, on all of this rank's threads if they are many.
template <class Body>
void for_each_row(std::size_t rows, const Body& body) {
#pragma omp parallel for schedule(static) if (rows > 50000)
  for (std::size_t row = 0; row < rows; ++row) body(row);
}

/// Sets `starts`, which has one element more than there are rows, for rows of length(row) entries.
template <class Index, class Length>
void lay_out_rows(std::span<Index> starts, const Length& length) {
  starts[0] = 0;
  for_each_row(starts.size() - 1, [&](std::size_t row) { starts[row + 1] = length(row); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

/// Makes the columns of each compressed row rise, and adds entries at one place in the order given.
template <class T>
void sort_and_merge(HostArray<std::size_t>& row_starts, HostArray<GlobalIndex>& columns,
                    HostArray<T>& values);

/// Sends each entry to the rank that owns its row. Entries at the same place are added, in the
/// order of the ranks that gave them.
template <class T>
MatrixRows<T> assemble(const Communicator& comm, GlobalIndex rows, std::vector<Entry<T>> entries);

/// A times a vector of ones.
template <class T>
std::vector<T> row_sums(const MatrixRows<T>& matrix);

}  // namespace sparsec
