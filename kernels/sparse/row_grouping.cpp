// Cuts compressed rows into the groups that the CSR product takes on every back end.
#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

RowGrouping::RowGrouping(In<LocalIndex> row_starts) : groups{{0, 0}} {
  const auto rows = static_cast<LocalIndex>(row_starts.size() - 1);
  for (LocalIndex row = 0; row < rows; ++row) {
    const LocalIndex end = row_starts[row + 1];
    const RowGroup open = groups.back();
    const bool is_full = row - open.row == group_rows || end - open.entry > group_entries;
    if (is_full && row > open.row) groups.push_back({row, row_starts[row]});
    const auto first_group = static_cast<LocalIndex>(groups.size() - 1);
    if (end - groups.back().entry <= group_entries) continue;
    while (end - groups.back().entry > group_entries) {
      groups.push_back({row, groups.back().entry + group_entries});
    }
    long_rows.push_back({row, first_group, static_cast<LocalIndex>(groups.size() - 1)});
  }
  if (rows > 0) groups.push_back({rows, row_starts[rows]});
}

}  // namespace sparsec::kernels
