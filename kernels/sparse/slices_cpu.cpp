// The DIA and SELL products on the CPU, compiled once per instruction set. The loops over a slice's
// rows have a fixed length and independent sums, so the compiler turns them into vector code.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/slices_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <variant>

#include "kernels/sparse/product_cpu.hpp"
#include "kernels/sparse/slices.hpp"

#ifndef SPARSEC_SLICE_JOB
#define SPARSEC_SLICE_JOB
namespace sparsec::kernels {
namespace {

template <class T, template <class> class View>
struct SliceJob {
  const View<T>* matrix;
  In<T> x;
  Out<T> y;
};

/// Highway dispatches plain functions only, so the types travel in a variant.
using AnySliceJob = std::variant<SliceJob<float, DiaView>, SliceJob<double, DiaView>,
                                 SliceJob<Complex, DiaView>, SliceJob<float, SellView>,
                                 SliceJob<double, SellView>, SliceJob<Complex, SellView>>;

}  // namespace
}  // namespace sparsec::kernels
#endif

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {
namespace {

/// A slice whose rows and diagonals all lie inside the matrix reads runs of x.
template <class T>
HWY_INLINE void multiply_inner_slice(const T* values, In<LocalIndex> diagonals, const T* x,
                                     std::size_t shift, T* HWY_RESTRICT y, double* forms,
                                     const T* own_x) {
  T sums[slice_rows]{};
  for (const LocalIndex diagonal : diagonals) {
    const T* const run = x + (shift + diagonal);
    prefetch_ahead(values, slice_rows);
#pragma omp simd
    for (std::size_t lane = 0; lane < slice_rows; ++lane) sums[lane] += values[lane] * run[lane];
    values += slice_rows;
  }
#pragma omp simd
  for (std::size_t lane = 0; lane < slice_rows; ++lane) {
    y[lane] = sums[lane];
    forms[lane] += real_product(own_x[lane], sums[lane]);
  }
}

template <class T>
double multiply_slices(const SliceJob<T, DiaView>& job, Share slices) {
  const auto& [diagonals, all_values] = *job.matrix;
  const std::size_t rows = job.y.size();
  double forms[slice_rows]{};
  for (const std::size_t slice : slices) {
    const std::size_t first = slice * slice_rows;
    const T* const values = all_values.data() + first * diagonals.size();
    const std::size_t shift = first - (rows - 1);  // wraps, as do columns left of the matrix
    const auto fits = [&](std::size_t start) { return start < rows && start + slice_rows <= rows; };
    if (!diagonals.empty() && fits(first) && fits(shift + diagonals.front()) &&
        fits(shift + diagonals.back())) {
      multiply_inner_slice(values, diagonals, job.x.data(), shift, &job.y[first], forms,
                           &job.x[first]);
      continue;
    }
    for (std::size_t lane = 0; lane < std::min(slice_rows, rows - first); ++lane) {
      T sum{};
      for (std::size_t step = 0; step < diagonals.size(); ++step) {
        const std::size_t column = shift + lane + diagonals[step];
        if (column < rows) sum += values[step * slice_rows + lane] * job.x[column];
      }
      job.y[first + lane] = sum;
      forms[lane] += real_product(job.x[first + lane], sum);
    }
  }
  return std::accumulate(forms, forms + slice_rows, 0.0);
}

template <class T>
double multiply_slices(const SliceJob<T, SellView>& job, Share slices) {
  const SellView<T>& a = *job.matrix;
  double form = 0;
  for (const std::size_t slice : slices) {
    const bool is_wide = a.high_starts[slice + 1] != a.high_starts[slice];
    const std::uint16_t* high = a.high.data() + a.high_starts[slice] * slice_rows;
    T sums[slice_rows]{};
    for (std::size_t step = a.starts[slice]; step < a.starts[slice + 1]; ++step) {
      const T* const values = &a.values[step * slice_rows];
      const std::uint16_t* const low = &a.low[step * slice_rows];
      const T* const x = &job.x[a.bases[step]];
      prefetch_ahead(values, slice_rows);
      prefetch_ahead(low, slice_rows);
      if (is_wide) {
        for (std::size_t lane = 0; lane < slice_rows; ++lane) {
          sums[lane] += values[lane] * x[std::size_t{high[lane]} << 16U | low[lane]];
        }
        high += slice_rows;
      } else {
        for (std::size_t lane = 0; lane < slice_rows; ++lane)
          sums[lane] += values[lane] * x[low[lane]];
      }
    }
    const std::size_t first = slice * slice_rows;
    for (std::size_t lane = 0; lane < std::min(slice_rows, job.y.size() - first); ++lane) {
      const std::size_t row = first / sell_window * sell_window + a.rows[first + lane];
      job.y[row] = sums[lane];
      form += real_product(job.x[row], sums[lane]);
    }
  }
  return form;
}

double run_slice_job(const AnySliceJob& job, Share slices) {
  return std::visit([&](const auto& typed) { return multiply_slices(typed, slices); }, job);
}

}  // namespace
}  // namespace sparsec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsec::kernels {
namespace {

HWY_EXPORT(run_slice_job);

template <class T, template <class> class View>
void multiply_by_slices(const Cpu& cpu, const View<T>& a, const Operands<T>& v) {
  multiply_in_runs(cpu, v, divide_up(v.y.length(), slice_rows), a.values.size(),
                   [&](std::size_t k, Share slices) {
                     return HWY_DYNAMIC_DISPATCH(run_slice_job)(
                         SliceJob<T, View>{&a, v.x[k], v.y[k]}, slices);
                   });
}

}  // namespace

template <class T>
void multiply(const Cpu& cpu, const DiaView<T>& a, const Operands<T>& v) {
  multiply_by_slices(cpu, a, v);
}

template <class T>
void multiply(const Cpu& cpu, const SellView<T>& a, const Operands<T>& v) {
  multiply_by_slices(cpu, a, v);
}

#define SPARSEC_INSTANTIATE(T)                                               \
  template void multiply(const Cpu&, const DiaView<T>&, const Operands<T>&); \
  template void multiply(const Cpu&, const SellView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
#endif
