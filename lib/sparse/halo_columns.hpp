// Which columns of a rank's rows are its own, and which lie in its halo.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

template <class T>
bool is_local(const MatrixRows<T>& rows, GlobalIndex column) {
  return column >= rows.first_row && column < rows.global_row(rows.size());
}

/// The columns of other ranks in which this one has entries, in rising order.
template <class T>
std::vector<GlobalIndex> halo_columns_of(const MatrixRows<T>& rows) {
  std::vector<GlobalIndex> columns;
  if (std::cmp_equal(rows.size(), rows.partition.total())) return columns;
  std::ranges::copy_if(rows.columns, std::back_inserter(columns),
                       [&](GlobalIndex column) { return !is_local(rows, column); });
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

inline LocalIndex place_in_halo(std::span<const GlobalIndex> halo_columns, GlobalIndex column) {
  return static_cast<LocalIndex>(std::ranges::lower_bound(halo_columns, column) -
                                 halo_columns.begin());
}

}  // namespace sparsec
