#include "sparse/index_arrays.hpp"

#include <algorithm>

namespace sparsec {
namespace {

/// All of the arrays that does not depend on the type of the values.
struct Indices {
  std::span<const GlobalIndex> row_starts;
  std::span<const GlobalIndex> columns;
  std::size_t value_count;
  GlobalIndex base;
  GlobalIndex block_rows;
  GlobalIndex block_columns;

  void check_lengths() const {
    if (base != 0 && base != 1) throw input_error("the index base is {}, not 0 or 1", base);
    if (block_rows < 1 || block_columns < 1) {
      throw input_error("a block cannot be {} by {}", block_rows, block_columns);
    }
    if (!row_starts.empty() && row_starts.front() != base) {
      throw input_error("row_starts begins with {}, but the index base is {}", row_starts.front(),
                        base);
    }
    if (const auto fall = std::ranges::is_sorted_until(row_starts); fall != row_starts.end()) {
      throw input_error("row_starts falls from {} to {}, at position {}", fall[-1], *fall,
                        fall - row_starts.begin() + base);
    }
    const GlobalIndex blocks = row_starts.empty() ? 0 : row_starts.back() - base;
    if (blocks != std::ssize(columns)) {
      throw input_error("row_starts calls for {} columns, but there are {}", blocks,
                        columns.size());
    }
    const auto per_block = static_cast<std::size_t>(block_rows * block_columns);
    if (value_count % per_block != 0 || value_count / per_block != columns.size()) {
      throw input_error("there are {} values, but {} columns with {} for each", value_count,
                        columns.size(), per_block);
    }
  }

  void check_columns(GlobalIndex rows) const {
    if (rows % block_columns != 0) {
      throw input_error("the matrix has {} rows, so it cannot be square with blocks {} wide", rows,
                        block_columns);
    }
    const GlobalIndex last = rows / block_columns - 1 + base;
    const auto bad = std::ranges::find_if(
        columns, [&](GlobalIndex column) { return column < base || column > last; });
    if (bad == columns.end()) return;
    throw input_error("column {}, at position {}, is not between {} and {}", *bad,
                      bad - columns.begin() + base, base, last);
  }
};

void check_on_each_rank(const Communicator& comm, const std::function<void()>& check) {
  comm.agree([&] {
    try {
      check();
    } catch (const Error& error) {
      throw input_error("the matrix arrays of rank {}: {}", comm.rank(), error.what());
    }
  });
}

}  // namespace

template <class T>
MatrixRows<T> matrix_from_arrays(const Communicator& comm, const IndexArrays<T>& arrays) {
  const Indices indices{arrays.row_starts, arrays.columns,    arrays.values.size(),
                        arrays.base,       arrays.block_rows, arrays.block_columns};
  check_on_each_rank(comm, [&] { indices.check_lengths(); });
  const std::size_t height = arrays.block_rows;
  const std::size_t width = arrays.block_columns;
  const std::size_t rows = (std::max<std::size_t>(arrays.row_starts.size(), 1) - 1) * height;
  const Partition partition = comm.partition_of(rows);
  check_on_each_rank(comm, [&] {
    indices.check_columns(partition.total());
    const auto bad = std::ranges::find_if(arrays.values, [](T value) { return !is_finite(value); });
    if (bad == arrays.values.end()) return;
    throw input_error("the value at position {} is not finite",
                      bad - arrays.values.begin() + arrays.base);
  });

  MatrixRows<T> matrix{partition, partition.begin(comm.rank()), HostArray<std::size_t>(rows + 1),
                       HostArray<GlobalIndex>(arrays.values.size()),
                       HostArray<T>(arrays.values.size())};
  lay_out_rows<std::size_t>(matrix.row_starts, [&](std::size_t row) {
    return (arrays.row_starts[row / height + 1] - arrays.row_starts[row / height]) * width;
  });
  const bool by_rows = arrays.block_order == BlockOrder::by_rows;
  for_each_row(rows, [&](std::size_t row) {
    const std::size_t i = row % height;
    std::size_t block = arrays.row_starts[row / height] - arrays.base;
    for (std::size_t entry = matrix.row_starts[row]; entry < matrix.row_starts[row + 1]; ++block) {
      for (std::size_t j = 0; j < width; ++j, ++entry) {
        matrix.columns[entry] = (arrays.columns[block] - arrays.base) * width + j;
        matrix.values[entry] =
            arrays.values[block * height * width + (by_rows ? i * width + j : j * height + i)];
      }
    }
  });
  sort_and_merge(matrix.row_starts, matrix.columns, matrix.values);
  return matrix;
}

#define SPARSEC_INSTANTIATE(T) \
  template MatrixRows<T> matrix_from_arrays(const Communicator&, const IndexArrays<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
