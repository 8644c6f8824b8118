#include "sparse/matrix_rows.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "comm/exchange.hpp"

namespace sparsec {

template <class T>
MatrixRows<T> assemble(const Communicator& comm, GlobalIndex rows, std::vector<Entry<T>> entries) {
  const Partition partition = Partition::even(rows, comm.size());
  const GlobalIndex first_row = partition.begin(comm.rank());
  entries = redistribute(comm, std::move(entries),
                         [&](const Entry<T>& entry) { return partition.owner(entry.row); });

  // A counting sort by row. Afterwards ends[row] is where that row ends.
  std::vector<std::size_t> ends(partition.count(comm.rank()), 0);
  for (const Entry<T>& entry : entries) ++ends[entry.row - first_row];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
  std::vector<std::pair<GlobalIndex, T>> by_row(entries.size());
  for (const Entry<T>& entry : entries) {
    by_row[ends[entry.row - first_row]++] = {entry.column, entry.value};
  }
  entries = std::vector<Entry<T>>();

  MatrixRows<T> matrix{partition, first_row, {0}};
  matrix.columns.reserve(by_row.size());
  matrix.values.reserve(by_row.size());
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    const auto row = std::span(by_row).subspan(start, end - start);
    const auto column_of = [](const auto& entry) { return entry.first; };
    if (!std::ranges::is_sorted(row, {}, column_of)) std::ranges::stable_sort(row, {}, column_of);
    for (const auto& [column, value] : row) {
      if (matrix.columns.size() > matrix.row_starts.back() && matrix.columns.back() == column) {
        matrix.values.back() += value;
      } else {
        matrix.columns.push_back(column);
        matrix.values.push_back(value);
      }
    }
    matrix.row_starts.push_back(matrix.columns.size());
    start = end;
  }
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

#define SPARSEC_INSTANTIATE(T)                                                              \
  template MatrixRows<T> assemble(const Communicator&, GlobalIndex, std::vector<Entry<T>>); \
  template std::vector<T> row_sums(const MatrixRows<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
