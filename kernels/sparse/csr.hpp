// Compressed sparse rows. The work is cut into groups of about equal numbers of entries, so it
// stays even however uneven the rows are.
#pragma once

#include <ranges>
#include <vector>

#include "kernels/sparse/product.hpp"

namespace sparsec::kernels {

/// No column is in a row twice. The storage formats also need them to rise.
struct CsrPattern {
  In<LocalIndex> row_starts;  ///< one more than there are rows
  In<LocalIndex> columns;

  SPARSEC_PORTABLE std::size_t rows() const { return row_starts.size() - 1; }
  SPARSEC_PORTABLE LocalIndex length(std::size_t row) const {
    return row_starts[row + 1] - row_starts[row];
  }
  SPARSEC_PORTABLE auto entries_of(std::size_t row) const {
    return std::ranges::iota_view<LocalIndex, LocalIndex>(row_starts[row], row_starts[row + 1]);
  }
  SPARSEC_PORTABLE In<LocalIndex> columns_of(std::size_t row) const {
    return columns.subspan(row_starts[row], length(row));
  }
};

/// Rows that are laid out, for a kernel to fill.
template <class T>
struct CsrRoom {
  In<LocalIndex> starts;
  Out<LocalIndex> columns;
  Out<T> values;
};

/// Where a group starts. It holds whole rows, or a piece of one long row. The last piece of a long
/// row has a later row after it; the others leave their sums as carries.
struct alignas(8) RowGroup {
  LocalIndex row;
  LocalIndex entry;
};

/// The most that a group holds. One warp multiplies a group at a time.
constexpr LocalIndex group_rows = 32;
constexpr LocalIndex group_entries = 256;

/// A row that is cut into pieces, and the groups whose carries it is owed.
struct LongRow {
  LocalIndex row;
  LocalIndex first_group;
  LocalIndex end_group;
};

struct RowGrouping {
  std::vector<RowGroup> groups;  ///< followed by one that marks their end
  std::vector<LongRow> long_rows;

  explicit RowGrouping(In<LocalIndex> row_starts);
};

template <class T>
struct CsrView {
  static constexpr const char* product_name = "CSR product";

  CsrPattern pattern;
  In<T> values;
  In<RowGroup> groups;  ///< these two only for `multiply`
  In<LongRow> long_rows;
};

template <class T>
void multiply(const Cpu& cpu, const CsrView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const Cuda& cuda, const CsrView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const OpenCl& device, const CsrView<T>& a, const Operands<T>& v);

}  // namespace sparsec::kernels
