#include <algorithm>

#include "kernels/sparse/bcsr.hpp"
#include "kernels/sparse/product_cpu.hpp"

namespace sparsec::kernels {
namespace {

/// One row of a block row, for blocks of any shape.
template <class T>
T multiply_row(const BcsrView<T>& a, In<T> x, std::size_t row, std::size_t first, std::size_t end) {
  T sum{};
  for (std::size_t b = first; b < end; ++b) {
    const T* const values = &a.values[b * a.block.size() + row * a.block.columns];
    const std::size_t left = std::size_t{a.pattern.columns[b]} * a.block.columns;
    const std::size_t width = std::min<std::size_t>(a.block.columns, x.size() - left);
    for (std::size_t j = 0; j < width; ++j) sum += values[j] * x[left + j];
  }
  return sum;
}

/// Adds whole square blocks to sums that stay in registers.
template <std::size_t Side, class T>
[[gnu::always_inline]] inline void add_blocks(const BcsrView<T>& a, In<T> x, std::size_t first,
                                              std::size_t end, T (&sums)[Side]) {
  for (std::size_t b = first; b < end; ++b) {
    const T* const values = &a.values[b * Side * Side];
    const T* const run = &x[a.pattern.columns[b] * Side];
    prefetch_ahead(values, Side * Side);
    for (std::size_t i = 0; i < Side; ++i) {
      T sum = values[i * Side] * run[0];
      for (std::size_t j = 1; j < Side; ++j) sum += values[i * Side + j] * run[j];
      sums[i] += sum;
    }
  }
}

template <std::size_t Side, class T>
double multiply_block_rows(const BcsrView<T>& a, In<T> x, Out<T> y, Share block_rows) {
  double form = 0;
  for (const std::size_t block_row : block_rows) {
    std::size_t first = a.pattern.row_starts[block_row];
    const std::size_t end = a.pattern.row_starts[block_row + 1];
    T sums[std::max<std::size_t>(Side, 1)]{};
    if constexpr (Side > 0) {
      const bool overhangs = first < end && (a.pattern.columns[end - 1] + 1) * Side > x.size();
      const std::size_t whole_end = overhangs ? end - 1 : end;
      add_blocks(a, x, first, whole_end, sums);
      first = whole_end;
    }
    const std::size_t top = block_row * a.block.rows;
    for (std::size_t i = 0; i < std::min<std::size_t>(a.block.rows, y.size() - top); ++i) {
      y[top + i] = sums[Side > 0 ? i : 0] + multiply_row(a, x, i, first, end);
      form += real_product(x[top + i], y[top + i]);
    }
  }
  return form;
}

}  // namespace

template <class T>
void multiply(const Cpu& cpu, const BcsrView<T>& a, const Operands<T>& v) {
  with_tuned_side<T>(a.block, [&]<std::size_t Side>() {
    multiply_in_runs(cpu, v, a.pattern.rows(), a.values.size(), [&](Share share) {
      double form = 0;
      for (std::size_t k = 0; k < v.x.count(); ++k)
        form += multiply_block_rows<Side>(a, v.x[k], v.y[k], share);
      return form;
    });
  });
}

#define SPARSEC_INSTANTIATE(T) \
  template void multiply(const Cpu&, const BcsrView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
