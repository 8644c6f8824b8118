#include "kernels/amg/blend.hpp"
#include "kernels/sparse/product.cuh"

namespace sparsec::kernels {
namespace {

constexpr unsigned block_threads = 256;

/// A thread per row. The loads of a batch of diagonals are all issued before any is used.
template <class V>
__global__ void __launch_bounds__(block_threads)
    blend_diagonals(const DiaView<V> a, const BlendOperands<V> v) {
  constexpr unsigned batch = 7;
  const LocalIndex row = blockIdx.x * block_threads + threadIdx.x;
  if (row >= v.y.size()) return;
  const LocalIndex last = v.y.size() - 1;
  const unsigned steps = a.diagonals.size();
  const V* const values =
      a.values.data() + row / slice_rows * slice_rows * steps + row % slice_rows;
  const V rest = v.rest(row);
  V sum{};
  for (unsigned first = 0; first < steps; first += batch) {
    V value[batch];
    V x[batch];
#pragma unroll
    for (unsigned s = 0; s < batch; ++s) {
      const bool is_there = first + s < steps;
      value[s] = is_there ? stream_in(values[(first + s) * slice_rows]) : V{};
      // Beyond either edge of the matrix, the zero that is stored meets the last element of x.
      x[s] = cached(v.x[min(row - last + cached(a.diagonals[is_there ? first + s : first]), last)]);
    }
#pragma unroll
    for (unsigned s = 0; s < batch; ++s) sum += value[s] * x[s];
  }
  v.y[row] = v.weights.of_product * sum + rest;
}

/// `Lanes` threads per row, each with a batch of entries in flight.
template <class V, unsigned Lanes, unsigned Batch>
__global__ void __launch_bounds__(block_threads)
    blend_rows(const CsrView<V> a, const BlendOperands<V> v) {
  const std::size_t row = std::size_t{blockIdx.x} * (block_threads / Lanes) + threadIdx.x / Lanes;
  const unsigned lane = threadIdx.x % Lanes;
  const bool has_row = row < v.y.size();
  const LocalIndex start = has_row ? cached(a.pattern.row_starts[row]) : 0;
  const LocalIndex end = has_row ? cached(a.pattern.row_starts[row + 1]) : 0;
  const V rest = has_row && lane == 0 ? v.rest(row) : V{};
  V sum{};
  for (LocalIndex first = start + lane; first < end; first += Batch * Lanes) {
    LocalIndex column[Batch];
    V value[Batch];
#pragma unroll
    for (unsigned s = 0; s < Batch; ++s) {
      const LocalIndex entry = first + s * Lanes;
      column[s] = entry < end ? cached(a.pattern.columns[entry]) : 0;
      value[s] = entry < end ? cached(a.values[entry]) : V{};
    }
#pragma unroll
    for (unsigned s = 0; s < Batch; ++s) {
      if (first + s * Lanes < end) sum += value[s] * cached(v.x[column[s]]);
    }
  }
  sum = warp_sum(sum, Lanes);
  if (has_row && lane == 0) v.y[row] = v.weights.of_product * sum + rest;
}

template <unsigned Lanes, unsigned Batch, class V>
void launch_rows(const Cuda& cuda, const CsrView<V>& a, const BlendOperands<V>& v) {
  const unsigned blocks = divide_up<std::size_t>(v.y.size(), block_threads / Lanes);
  blend_rows<V, Lanes, Batch><<<blocks, block_threads, 0, cuda.stream>>>(a, v);
}

}  // namespace

template <class V>
void blend(const Cuda& cuda, const DiaView<V>& a, const BlendOperands<V>& v) {
  if (v.y.empty()) return;
  const unsigned blocks = divide_up<std::size_t>(v.y.size(), block_threads);
  blend_diagonals<<<blocks, block_threads, 0, cuda.stream>>>(a, v);
}

template <class V>
void blend(const Cuda& cuda, const CsrView<V>& a, const BlendOperands<V>& v) {
  if (v.y.empty()) return;
  const std::size_t mean = a.values.size() / v.y.size();
  if (mean < 6) return launch_rows<1, 6>(cuda, a, v);
  if (mean < 12) return launch_rows<2, 6>(cuda, a, v);
  if (mean < 24) return launch_rows<4, 6>(cuda, a, v);
  if (mean < 64) return launch_rows<8, 6>(cuda, a, v);
  launch_rows<32, 6>(cuda, a, v);
}

#define SPARSEC_INSTANTIATE(V)                                                  \
  template void blend(const Cuda&, const DiaView<V>&, const BlendOperands<V>&); \
  template void blend(const Cuda&, const CsrView<V>&, const BlendOperands<V>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
