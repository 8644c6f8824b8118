// What the products on the CPU share.
#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/sparse/product.hpp"

namespace sparsec::kernels {

/// One core's own prefetcher does not keep enough loads in flight to stream at full speed, so the
/// products ask for the matrix this far ahead.
constexpr std::size_t prefetch_bytes = 2048;
constexpr std::size_t cache_line_bytes = 64;

/// Asks for so many elements, starting `prefetch_bytes` after `now`. They may lie past the array's
/// end, which a prefetch tolerates.
template <class T>
[[gnu::always_inline]] inline void prefetch_ahead(const T* now, std::size_t elements = 1) {
  for (std::size_t byte = 0; byte < elements * sizeof(T); byte += cache_line_bytes) {
    __builtin_prefetch(reinterpret_cast<const char*>(now) + prefetch_bytes + byte);
  }
}

/// How many of a matrix's units, such as its slices, a thread takes at a time. Such a run is short
/// enough to stay in the cache for all vectors.
inline std::size_t units_per_run(std::size_t units, std::size_t entries) {
  constexpr std::size_t run_entries = 16384;
  return std::max<std::size_t>(1, run_entries * units / (entries + units + 1));
}

/// Calls multiply_units(share) for each run of units. The calls return their part of the form,
/// which counts only if there is one vector.
template <class T, class MultiplyUnits>
void multiply_in_runs(const Cpu& cpu, const Operands<T>& v, std::size_t units, std::size_t entries,
                      const MultiplyUnits& multiply_units) {
  if (v.halts.all()) return;
  const std::size_t run = units_per_run(units, entries);
  const auto forms = cpu.scratch->take<double>(std::max<std::size_t>(1, divide_up(units, run)));
  for_each_piece(cpu, forms.size(), [&](std::size_t piece) {
    const Share share(piece * run, std::min(units, (piece + 1) * run));
    forms[piece] = multiply_units(share);
  });
  if (!v.form.empty()) v.form[0] = std::accumulate(forms.begin(), forms.end(), 0.0);
}

}  // namespace sparsec::kernels
