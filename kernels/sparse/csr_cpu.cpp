#include <array>

#include "kernels/sparse/bundles_cpu.hpp"
#include "kernels/sparse/csr.hpp"
#include "kernels/sparse/product_cpu.hpp"

namespace sparsec::kernels {
namespace {

/// Two sums are kept going, so that long rows do not wait on one. Gather instructions gain nothing.
template <class T, std::size_t Width>
[[gnu::always_inline]] inline auto sum_entries(const LocalIndex* columns, const T* values,
                                               const Bundle<T, Width>& x, std::size_t entry,
                                               std::size_t end) {
  constexpr std::size_t stride = 8;
  std::array<T, Width> even{};
  std::array<T, Width> odd{};
  const auto add_two = [&](std::size_t at) {
    x.add(even, values[at], columns[at]);
    x.add(odd, values[at + 1], columns[at + 1]);
  };
  for (;; entry += stride) {
    prefetch_ahead(values + entry, stride);
    prefetch_ahead(columns + entry);
    if (entry + stride > end) break;
    for (std::size_t k = 0; k < stride; k += 2) add_two(entry + k);
  }
  for (; entry + 2 <= end; entry += 2) add_two(entry);
  if (entry < end) x.add(even, values[entry], columns[entry]);
  for (std::size_t k = 0; k < Width; ++k) even[k] += odd[k];
  return even;
}

template <class T, std::size_t Width>
double multiply_groups(Share groups, const CsrView<T>& a, Bundle<T, Width> x, VectorsOut<T> y,
                       VectorsOut<T> carries, bool wants_form) {
  const LocalIndex* const columns = a.pattern.columns.data();
  const T* const values = a.values.data();
  double form = 0;
  for (const std::size_t g : groups) {
    const RowGroup next = a.groups[g + 1];
    auto [row, entry] = a.groups[g];
    if (row == next.row) {
      const auto sums = sum_entries(columns, values, x, entry, next.entry);
      x.store(sums, carries, g);
      if (wants_form) form += x.form(sums, row);
    }
    for (; row < next.row; ++row) {
      const LocalIndex end = a.pattern.row_starts[row + 1];
      const auto sums = sum_entries(columns, values, x, entry, end);
      x.store(sums, y, row);
      if (wants_form) form += x.form(sums, row);
      entry = end;
    }
  }
  return form;
}

}  // namespace

template <class T>
void multiply(const Cpu& cpu, const CsrView<T>& a, const Operands<T>& v) {
  if (v.halts.all()) return;
  const std::size_t groups = a.groups.size() - 1;
  const std::size_t pitch = a.long_rows.empty() ? 0 : groups;
  const VectorsOut<T> carries{cpu.scratch->take<T>(pitch * v.x.count()), {pitch, v.x.count()}};
  const Bundles<T> bundles(cpu, v.x);
  multiply_in_runs(cpu, v, groups, a.values.size(), [&](Share share) {
    return bundles.sum(
        [&](auto x) { return multiply_groups(share, a, x, v.y, carries, !v.form.empty()); });
  });
  for_each_share(cpu, v.y.count(), a.long_rows.size(), [&](std::size_t k, Share share) {
    for (const std::size_t i : share) {
      const auto [row, first, end] = a.long_rows[i];
      for (LocalIndex g = first; g < end; ++g) v.y[k][row] += carries[k][g];
    }
  });
}

#define SPARSEC_INSTANTIATE(T) \
  template void multiply(const Cpu&, const CsrView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
