// The DIA and SELL products on the CPU, compiled once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/slices_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <variant>

#include "kernels/sparse/bundles_cpu.hpp"
#include "kernels/sparse/product_cpu.hpp"
#include "kernels/sparse/slice_sums-inl.hpp"

#ifndef SPARSEC_SLICE_JOB
#define SPARSEC_SLICE_JOB
namespace sparsec::kernels {
namespace {

template <class T>
struct DiaJob {
  const DiaView<T>* matrix;
  VectorsIn<T> x;
  VectorsOut<T> y;
};

template <class T>
struct SellJob {
  const SellView<T>* matrix;
  Bundles<T> x;
  VectorsOut<T> y;
};

/// Highway dispatches plain functions only, so the types travel in a variant.
using AnySliceJob = std::variant<DiaJob<float>, DiaJob<double>, DiaJob<Complex>, SellJob<float>,
                                 SellJob<double>, SellJob<Complex>>;

}  // namespace
}  // namespace sparsec::kernels
#endif

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {
namespace {

/// A slice meets one vector after another. Memory should stay busy all the while, so the vectors
/// take turns to ask for the steps of the next slice.
class Turns {
 public:
  Turns(std::size_t k, std::size_t count) : next_(k), count_(count) {}

  HWY_INLINE bool has(std::size_t step) {
    if (step != next_) return false;
    next_ += count_;
    return true;
  }

 private:
  std::size_t next_;
  std::size_t count_;
};

/// A slice whose rows and diagonals all lie inside the matrix reads runs of x.
template <class T>
HWY_INLINE void multiply_inner_slice(const DiaJob<T>& job, std::size_t first, std::size_t k) {
  const In<LocalIndex> diagonals = job.matrix->diagonals;
  const T* values = &job.matrix->values[first * diagonals.size()];
  const T* const x = job.x[k].data();
  constexpr std::size_t near_rows = 1024;
  const std::size_t shift = first - (job.y.length() - 1);
  const std::size_t next_slice = job.x.count() > 1 ? diagonals.size() * slice_rows : 0;
  const bool prefetches = is_complex<T> || gains_by_prefetching(job.x.count());
  Turns turns(k, job.x.count());
  SliceSums<T> sums;
  for (std::size_t step = 0; step < diagonals.size(); ++step, values += slice_rows) {
    const T* const run = x + (shift + diagonals[step]);
    sums.add(values, run);
    if (!prefetches) continue;
    if (turns.has(step)) prefetch_ahead(values + next_slice, slice_rows);
    // A diagonal with no near one ahead of it is the first to meet its part of x.
    if (step + 1 == diagonals.size() || diagonals[step + 1] - diagonals[step] > near_rows)
      prefetch_ahead(run, slice_rows);
  }
  if (prefetches) prefetch_ahead(&job.y[k][first], slice_rows);
  sums.store(&job.y[k][first]);
}

template <class T>
void multiply_edge_slice(const DiaJob<T>& job, std::size_t first, std::size_t k) {
  const auto& [diagonals, values] = *job.matrix;
  const std::size_t rows = job.y.length();
  for (std::size_t row = first; row < std::min(first + slice_rows, rows); ++row) {
    T sum{};
    for (std::size_t step = 0; step < diagonals.size(); ++step) {
      const std::size_t column = row + diagonals[step] - (rows - 1);  // wraps left of the matrix
      if (column < rows)
        sum +=
            values[first * diagonals.size() + step * slice_rows + row - first] * job.x[k][column];
    }
    job.y[k][row] = sum;
  }
}

template <class T>
double multiply_slices(const DiaJob<T>& job, Share slices) {
  const In<LocalIndex> diagonals = job.matrix->diagonals;
  const std::size_t rows = job.y.length();
  const auto fits = [&](std::size_t start) { return start < rows && start + slice_rows <= rows; };
  double forms[slice_rows]{};
  for (const std::size_t slice : slices) {
    const std::size_t first = slice * slice_rows;
    const bool is_inner = !diagonals.empty() && fits(first) &&
                          fits(first + diagonals.front() - (rows - 1)) &&
                          fits(first + diagonals.back() - (rows - 1));
    for (std::size_t k = 0; k < job.x.count(); ++k) {
      is_inner ? multiply_inner_slice(job, first, k) : multiply_edge_slice(job, first, k);
    }
    const T* const x = &job.x[0][first];
    const T* const y = &job.y[0][first];
    const std::size_t lanes = std::min(slice_rows, rows - first);
#pragma omp simd
    for (std::size_t lane = 0; lane < lanes; ++lane) forms[lane] += real_product(x[lane], y[lane]);
  }
  return std::accumulate(forms, forms + slice_rows, 0.0);
}

/// Returns the slice's part of the form.
template <class T, std::size_t Width>
HWY_INLINE double multiply_slice(const SellView<T>& a, std::size_t slice, Bundle<T, Width> x,
                                 VectorsOut<T> y) {
  const bool is_wide = a.high_starts[slice + 1] != a.high_starts[slice];
  const std::uint16_t* high = a.high.data() + a.high_starts[slice] * slice_rows;
  std::array<T, Width> sums[slice_rows]{};
  for (std::size_t step = a.starts[slice]; step < a.starts[slice + 1]; ++step) {
    const T* const values = &a.values[step * slice_rows];
    const std::uint16_t* const low = &a.low[step * slice_rows];
    const Bundle<T, Width> run = x.from(a.bases[step]);
    prefetch_ahead(values, slice_rows);
    prefetch_ahead(low, slice_rows);
    if (is_wide) {
      for (std::size_t lane = 0; lane < slice_rows; ++lane)
        run.add(sums[lane], values[lane], std::size_t{high[lane]} << 16U | low[lane]);
      high += slice_rows;
    } else {
      for (std::size_t lane = 0; lane < slice_rows; ++lane)
        run.add(sums[lane], values[lane], low[lane]);
    }
  }
  double form = 0;
  const std::size_t first = slice * slice_rows;
  for (std::size_t lane = 0; lane < std::min(slice_rows, y.length() - first); ++lane) {
    const std::size_t row = first / sell_window * sell_window + a.rows[first + lane];
    x.store(sums[lane], y, row);
    form += x.form(sums[lane], row);
  }
  return form;
}

template <class T>
double multiply_slices(const SellJob<T>& job, Share slices) {
  return job.x.sum([&](auto x) HWY_ATTR {
    double form = 0;
    for (const std::size_t slice : slices) form += multiply_slice(*job.matrix, slice, x, job.y);
    return form;
  });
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

template <class T>
void multiply_by_slices(const Cpu& cpu, const AnySliceJob& job, std::size_t entries,
                        const Operands<T>& v) {
  multiply_in_runs(cpu, v, divide_up(v.y.length(), slice_rows), entries,
                   [&](Share slices) { return HWY_DYNAMIC_DISPATCH(run_slice_job)(job, slices); });
}

}  // namespace

template <class T>
void multiply(const Cpu& cpu, const DiaView<T>& a, const Operands<T>& v) {
  multiply_by_slices(cpu, DiaJob<T>{&a, v.x, v.y}, a.values.size(), v);
}

template <class T>
void multiply(const Cpu& cpu, const SellView<T>& a, const Operands<T>& v) {
  if (v.halts.all()) return;
  multiply_by_slices(cpu, SellJob<T>{&a, {cpu, v.x}, v.y}, a.values.size(), v);
}

#define SPARSEC_INSTANTIATE(T)                                               \
  template void multiply(const Cpu&, const DiaView<T>&, const Operands<T>&); \
  template void multiply(const Cpu&, const SellView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
#endif
