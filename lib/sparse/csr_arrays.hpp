#pragma once

#include "kernels/sparse/csr.hpp"
#include "runtime/compact.hpp"

namespace sparsec {

/// Compressed rows in buffers, from which formats and multigrid levels are made. Without values it
/// is a pattern.
template <class T>
struct CsrArrays {
  Buffer<LocalIndex> starts;
  Buffer<LocalIndex> columns;
  Buffer<T> values;

  /// Room for rows of these lengths, of which the last must be 0 and stands for no row.
  static CsrArrays with_lengths(Queue& queue, const Buffer<LocalIndex>& lengths) {
    Offsets offsets(queue, lengths);
    const std::size_t entries = queue.fetch(offsets.total)[0];
    return {std::move(offsets.starts), Buffer<LocalIndex>(entries), Buffer<T>(entries)};
  }

  std::size_t rows() const { return starts.size() - 1; }
  std::size_t entries() const { return columns.size(); }
  double bytes() const {
    return entries() * (sizeof(T) + sizeof(LocalIndex)) + rows() * sizeof(LocalIndex);
  }

  CsrArrays share() const { return {starts.share(), columns.share(), values.share()}; }

  auto pattern() const { return group<kernels::CsrPattern>(read(starts), read(columns)); }
  auto view() const { return group<kernels::CsrView<T>>(pattern(), read(values)); }
  auto room() { return group<kernels::CsrRoom<T>>(read(starts), write(columns), write(values)); }
};

}  // namespace sparsec
