// Loops over compressed rows, for kernels that are written once.
#pragma once

#include <algorithm>

#include "kernels/primitives/loops.hpp"
#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// The loop body of one of the 2^lane_bits threads that share a row.
template <class Body>
struct EntriesOfLane {
  CsrPattern csr;
  unsigned lane_bits;
  Body body;

  SPARSEC_IN_LOOP void operator()(std::size_t thread) const {
    const std::size_t row = thread >> lane_bits;
    const unsigned lanes = 1U << lane_bits;
    const LocalIndex end = csr.row_starts[row + 1];
    for (LocalIndex entry = csr.row_starts[row] + (thread & (lanes - 1)); entry < end;
         entry += lanes)
      body(row, entry);
  }
};

/// Calls body(row, entry) for every entry. On a GPU, neighbouring threads take neighbouring
/// entries.
template <class Body>
void for_each_entry(const Backend& backend, const CsrPattern& csr, const Body& body) {
#ifdef __CUDACC__
  unsigned lane_bits = 0;
  while (lane_bits < 5 && (csr.rows() << (lane_bits + 1)) < csr.columns.size()) ++lane_bits;
  for_each(backend, csr.rows() << lane_bits, EntriesOfLane<Body>{csr, lane_bits, body});
#else
  for_each(backend, csr.rows(), [csr, body](std::size_t row) {
    for (const LocalIndex entry : csr.entries_of(row)) body(row, entry);
  });
#endif
}

/// Calls body(i) for every i below `count`, where each walks along a row of the matrix. A GPU runs
/// only as many threads as find room for their rows in its first-level cache.
template <class Body>
void for_each_walk(const Backend& backend, [[maybe_unused]] const CsrPattern& csr,
                   std::size_t count, const Body& body) {
#ifdef __CUDACC__
  constexpr std::size_t cached_entries = 16384;
  constexpr std::size_t threads = 128;
  const std::size_t rows_at_once = cached_entries * (csr.rows() + 1) / (csr.columns.size() + 1);
  const std::size_t blocks = std::clamp<std::size_t>(rows_at_once / threads, 3, 16);
  for_each_kernel<<<std::min(blocks * backend.multiprocessors, count / threads + 1), threads, 0,
                    backend.stream>>>(count, body);
#else
  for_each(backend, count, body);
#endif
}

}  // namespace sparsec::kernels
