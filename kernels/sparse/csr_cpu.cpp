#include "core/scalar.hpp"
#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {
namespace {

/// The product is bound by memory, where gather instructions gain nothing. What does pay is to ask
/// for entries this far ahead, and to keep two sums going so that long rows do not wait on one.
constexpr std::size_t prefetch_distance = 256;
constexpr std::size_t cache_line_entries = 8;

template <class T>
double multiply_rows(Share rows, const CsrView<T>& matrix, const T* __restrict x, T* __restrict y) {
  const LocalIndex* columns = matrix.columns.data();
  const T* values = matrix.values.data();
  const std::size_t last = std::max<std::size_t>(matrix.values.size(), 1) - 1;
  const auto prefetch_after = [&](std::size_t entry) {
    const std::size_t ahead = std::min(entry + prefetch_distance, last);
    __builtin_prefetch(values + ahead);
    __builtin_prefetch(columns + ahead);
  };
  double form = 0;
  for (const std::size_t row : rows) {
    std::size_t entry = matrix.row_starts[row];
    const std::size_t end = matrix.row_starts[row + 1];
    T even{};
    T odd{};
    const auto add_two = [&](std::size_t at) {
      even += values[at] * x[columns[at]];
      odd += values[at + 1] * x[columns[at + 1]];
    };
    prefetch_after(entry);
    for (; entry + cache_line_entries <= end; entry += cache_line_entries) {
      for (std::size_t k = 0; k < cache_line_entries; k += 2) add_two(entry + k);
      prefetch_after(entry + cache_line_entries);
    }
    for (; entry + 2 <= end; entry += 2) add_two(entry);
    if (entry < end) even += values[entry] * x[columns[entry]];
    y[row] = even + odd;
    form += real_product(x[row], y[row]);
  }
  return form;
}

}  // namespace

std::vector<RowGroup> group_rows_of(In<LocalIndex> row_starts) {
  const auto rows = static_cast<LocalIndex>(row_starts.size() - 1);
  std::vector<RowGroup> groups{{0, 0}};
  for (LocalIndex row = 1; row <= rows; ++row) {
    const RowGroup open = groups.back();
    if (row == rows || row - open.row == group_rows ||
        row_starts[row + 1] - open.entry > group_entries) {
      groups.push_back({row, row_starts[row]});
    }
  }
  return groups;
}

template <class T>
void CsrProduct<T>::run(const Cpu& cpu, Views v) const {
  if (v.halted[0] != 0) return;
  reduce<double>(
      cpu, v.y.size(),
      [&](Share rows) { return multiply_rows(rows, v.matrix, v.x.data(), v.y.data()); },
      [&](double form) { v.form[0] = form; });
}

template void CsrProduct<float>::run(const Cpu&, Views) const;
template void CsrProduct<double>::run(const Cpu&, Views) const;

}  // namespace sparsec::kernels
