#include "sparse/matrix_rows.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "comm/exchange.hpp"

namespace sparsec {
namespace {

/// Returns whether a column is there twice.
template <class T>
bool sort_row(std::span<GlobalIndex> columns, std::span<T> values,
              std::vector<std::pair<GlobalIndex, std::size_t>>& order, std::vector<T>& unsorted) {
  if (std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) return false;
  order.clear();
  for (const GlobalIndex column : columns) order.emplace_back(column, order.size());
  std::ranges::sort(order);
  unsorted.assign(values.begin(), values.end());
  for (std::size_t k = 0; k < order.size(); ++k) {
    columns[k] = order[k].first;
    values[k] = unsorted[order[k].second];
  }
  return std::ranges::adjacent_find(columns) != columns.end();
}

}  // namespace

template <class T>
void sort_and_merge(HostArray<std::size_t>& row_starts, HostArray<GlobalIndex>& columns,
                    HostArray<T>& values) {
  const std::size_t rows = row_starts.size() - 1;
  bool repeats = false;
#pragma omp parallel reduction(|| : repeats) if (columns.size() > 100000)
  {
    std::vector<std::pair<GlobalIndex, std::size_t>> order;
    std::vector<T> unsorted;
#pragma omp for schedule(dynamic, 4096)
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t first = row_starts[row];
      const std::size_t length = row_starts[row + 1] - first;
      repeats |= sort_row(std::span(columns).subspan(first, length),
                          std::span(values).subspan(first, length), order, unsorted);
    }
  }
  if (!repeats) return;

  std::size_t kept = 0;
  std::size_t entry = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    for (; entry < row_starts[row + 1]; ++entry) {
      if (kept > row_starts[row] && columns[kept - 1] == columns[entry]) {
        values[kept - 1] += values[entry];
      } else {
        columns[kept] = columns[entry];
        values[kept++] = values[entry];
      }
    }
    row_starts[row + 1] = kept;
  }
  columns.resize(kept);
  values.resize(kept);
}

template <class T>
MatrixRows<T> assemble(const Communicator& comm, GlobalIndex rows, std::vector<Entry<T>> entries) {
  const Partition partition = Partition::even(rows, comm.size());
  const GlobalIndex first_row = partition.begin(comm.rank());
  entries = redistribute(comm, std::move(entries),
                         [&](const Entry<T>& entry) { return partition.owner(entry.row); });

  // A counting sort, in which starts[row + 1] runs from the row's start to its end.
  MatrixRows<T> matrix{partition, first_row};
  auto& starts = matrix.row_starts;
  starts.assign(partition.count(comm.rank()) + 1, 0);
  for (const Entry<T>& entry : entries) ++starts[entry.row - first_row + 1];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
  matrix.columns.resize(entries.size());
  matrix.values.resize(entries.size());
  for (const Entry<T>& entry : entries) {
    const std::size_t at = starts[entry.row - first_row + 1]++;
    matrix.columns[at] = entry.column;
    matrix.values[at] = entry.value;
  }
  sort_and_merge(starts, matrix.columns, matrix.values);
  return matrix;
}

template <class T>
std::vector<T> row_sums(const MatrixRows<T>& matrix) {
  std::vector<T> sums(matrix.size());
  for_each_row(matrix.size(), [&](std::size_t row) {
    for (const std::size_t entry : matrix.entries_of(row)) sums[row] += matrix.values[entry];
  });
  return sums;
}

#define SPARSEC_INSTANTIATE(T)                                                                   \
  template MatrixRows<T> assemble(const Communicator&, GlobalIndex, std::vector<Entry<T>>);      \
  template void sort_and_merge(HostArray<std::size_t>&, HostArray<GlobalIndex>&, HostArray<T>&); \
  template std::vector<T> row_sums(const MatrixRows<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
