#pragma once

#include "kernels/sparse/parts.hpp"
#include "sparse/csr_arrays.hpp"
#include "sparse/halo_columns.hpp"

namespace sparsec {

/// How a rank numbers the columns of its rows: first those that it owns, then its halo.
struct Columns {
  Partition partition;
  GlobalIndex first;
  std::size_t own;
  std::vector<GlobalIndex> halo;  ///< rising

  /// `used` may be in any order, with repeats and with own columns.
  Columns(const Communicator& comm, Partition owners, std::vector<GlobalIndex> used = {});

  std::size_t count() const { return own + halo.size(); }
  bool owns(GlobalIndex column) const { return static_cast<std::size_t>(column - first) < own; }

  GlobalIndex global(std::size_t column) const {
    return column < own ? first + static_cast<GlobalIndex>(column) : halo[column - own];
  }
  LocalIndex local(GlobalIndex column) const {
    return owns(column) ? column - first : own + place_in_halo(halo, column);
  }
};

/// One rank's rows of a matrix of any shape, where tasks can work on them.
template <class T>
struct DeviceRows {
  Columns columns;
  CsrArrays<T> csr;

  DeviceRows share() const { return {columns, csr.share()}; }
};

/// Refuses rows that are too many for local indices. If it may borrow, the rows must outlive the
/// result, whose values are then not to be changed.
template <class T>
DeviceRows<T> to_device(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows,
                        bool may_borrow = false);

/// The entries in a span of columns, of the listed rows or else of all.
template <class T>
CsrArrays<T> part_of(Queue& queue, const CsrArrays<T>& csr, kernels::ColumnSpan span,
                     const Buffer<LocalIndex>* rows = nullptr);

/// The entries in own columns, and those in the halo. Each part counts its columns from 0.
template <class T>
struct SplitRows {
  CsrArrays<T> local;
  Buffer<LocalIndex> halo_rows;  ///< those that have entries in the halo
  CsrArrays<T> halo;             ///< of these rows only; unset if there are none

  SplitRows(Queue& queue, const DeviceRows<T>& rows);
};

}  // namespace sparsec
