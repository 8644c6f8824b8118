// Compiled once per instruction set. A slice of products is summed, and then blended.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/amg/blend_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <variant>

#include "kernels/amg/blend.hpp"
#include "kernels/sparse/product_cpu.hpp"
#include "kernels/sparse/slice_sums-inl.hpp"

#ifndef SPARSEC_BLEND_JOB
#define SPARSEC_BLEND_JOB
namespace sparsec::kernels {
namespace {

template <template <class> class View, class V>
struct BlendJob {
  const View<V>* matrix;
  const BlendOperands<V>* operands;
};

/// Highway dispatches plain functions only, so the types travel in a variant.
using AnyBlendJob =
    std::variant<BlendJob<DiaView, float>, BlendJob<DiaView, double>, BlendJob<DiaView, Complex>,
                 BlendJob<CsrView, float>, BlendJob<CsrView, double>, BlendJob<CsrView, Complex>>;

}  // namespace
}  // namespace sparsec::kernels
#endif

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {
namespace {

template <class V>
HWY_INLINE void multiply_slice(const DiaView<V>& a, In<V> x, std::size_t first, std::size_t count,
                               V* products) {
  const std::size_t rows = x.size();
  const std::size_t shift = first - (rows - 1);
  const V* values = a.values.data() + first * a.diagonals.size();
  const bool prefetches = gains_by_prefetching(1);
  SliceSums<V> sums;
  for (const LocalIndex diagonal : a.diagonals) {
    const std::size_t column = shift + diagonal;  // wraps left of the matrix
    if (column < rows && column + slice_rows <= rows) {
      sums.add(values, &x[column]);
    } else {
      V edge[slice_rows]{};
      for (std::size_t lane = 0; lane < count; ++lane) {
        if (column + lane < rows) edge[lane] = x[column + lane];
      }
      sums.add(values, edge);
    }
    if (prefetches) prefetch_ahead(values, slice_rows);
    values += slice_rows;
  }
  sums.store(products);
}

template <class V>
HWY_INLINE void multiply_rows(const DiaView<V>& a, In<V> x, std::size_t first, std::size_t count,
                              V* products) {
  for (std::size_t at = 0; at < count; at += slice_rows)
    multiply_slice(a, x, first + at, std::min(slice_rows, count - at), products + at);
}

/// Eight lanes hold most rows of a prolongator.
template <class V>
using RowTag = hn::CappedTag<V, 8>;

/// It may read a vector's length beyond the terms.
template <class V>
HWY_INLINE V sum_of(const V* terms, std::size_t count) {
  if constexpr (is_complex<V>) {
    return std::accumulate(terms, terms + count, V{});
  } else {
    const RowTag<V> d;
    auto sum = hn::Zero(d);
    for (; count > hn::Lanes(d); count -= hn::Lanes(d), terms += hn::Lanes(d))
      sum = hn::Add(sum, hn::LoadU(d, terms));
    sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(d, count), hn::LoadU(d, terms)));
    return hn::GetLane(hn::SumOfLanes(d, sum));
  }
}

template <class V>
HWY_INLINE void multiply_entries(const CsrView<V>& a, const V* x, std::size_t first,
                                 std::size_t count, V* HWY_RESTRICT terms) {
  const LocalIndex* const columns = a.pattern.columns.data() + first;
  const V* const values = a.values.data() + first;
  std::size_t k = 0;
  for (; k + 16 <= count; k += 16) {
    prefetch_ahead(columns + k, 16);
    prefetch_ahead(values + k, 16);
#pragma omp simd
    for (std::size_t j = k; j < k + 16; ++j) terms[j] = values[j] * x[columns[j]];
  }
  for (; k < count; ++k) terms[k] = values[k] * x[columns[k]];
}

/// The entries are multiplied in one loop, whatever rows they belong to, and then summed by row. So
/// no load waits for the end of a row to be found.
template <class V>
HWY_INLINE void multiply_rows(const CsrView<V>& a, In<V> x, std::size_t first, std::size_t count,
                              V* products) {
  constexpr std::size_t batch = 2048;
  V terms[batch + 8];
  const LocalIndex* const starts = &a.pattern.row_starts[first];
  std::size_t row = 0;
  V carried{};
  for (std::size_t entry = starts[0]; row < count;) {
    const std::size_t end = std::min<std::size_t>(entry + batch, starts[count]);
    multiply_entries(a, x.data(), entry, end - entry, terms);
    const V* next = terms;
    for (; row < count && starts[row + 1] <= end; ++row) {
      const std::size_t length = starts[row + 1] - entry;
      entry += length;
      products[row] = std::exchange(carried, {}) + sum_of(next, length);
      next += length;
    }
    carried += sum_of(next, end - entry);
    entry = end;
  }
}

template <class V>
HWY_INLINE void add_weighted(RealOf<V> weight, In<V> vector, std::size_t first, std::size_t count,
                             V* sums) {
  if (weight == 0) return;
  const V* const part = &vector[first];
#pragma omp simd
  for (std::size_t lane = 0; lane < count; ++lane) sums[lane] += weight * part[lane];
}

template <template <class> class View, class V>
void blend_slices(const BlendJob<View, V>& job, Share slices) {
  const View<V> a = *job.matrix;
  const auto [weights, x, b, y] = *job.operands;
  constexpr std::size_t stretch = 8 * slice_rows;
  const std::size_t end = std::min(y.size(), *slices.end() * slice_rows);
  for (std::size_t first = *slices.begin() * slice_rows; first < end; first += stretch) {
    const std::size_t count = std::min(stretch, end - first);
    V sums[stretch];
    multiply_rows(a, x, first, count, sums);
    for (std::size_t lane = 0; lane < count; ++lane) sums[lane] = weights.of_product * sums[lane];
    add_weighted(weights.of_b, b, first, count, sums);
    add_weighted(weights.of_x, x, first, count, sums);
    add_weighted<V>(weights.of_y, y, first, count, sums);
    std::copy_n(sums, count, &y[first]);
  }
}

void run_blend_job(const AnyBlendJob& job, Share slices) {
  std::visit([&](const auto& typed) { blend_slices(typed, slices); }, job);
}

}  // namespace
}  // namespace sparsec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsec::kernels {
namespace {

HWY_EXPORT(run_blend_job);

void blend_in_runs(const Cpu& cpu, const AnyBlendJob& job, std::size_t rows, std::size_t entries) {
  const std::size_t slices = divide_up(rows, slice_rows);
  const std::size_t run = units_per_run(slices, entries);
  for_each_piece(cpu, divide_up(slices, run), [&](std::size_t piece) {
    HWY_DYNAMIC_DISPATCH(run_blend_job)(job,
                                        Share(piece * run, std::min(slices, (piece + 1) * run)));
  });
}

}  // namespace

template <class V>
void blend(const Cpu& cpu, const DiaView<V>& a, const BlendOperands<V>& v) {
  blend_in_runs(cpu, BlendJob<DiaView, V>{&a, &v}, v.y.size(), a.values.size());
}

template <class V>
void blend(const Cpu& cpu, const CsrView<V>& a, const BlendOperands<V>& v) {
  blend_in_runs(cpu, BlendJob<CsrView, V>{&a, &v}, v.y.size(), a.values.size());
}

#define SPARSEC_INSTANTIATE(V)                                                 \
  template void blend(const Cpu&, const DiaView<V>&, const BlendOperands<V>&); \
  template void blend(const Cpu&, const CsrView<V>&, const BlendOperands<V>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
#endif
