// The CSR product on a CUDA device. A warp reads a group's entries in storage order, whatever rows
// they belong to, so every load is coalesced. The products meet in shared memory, where the lanes
// then divide themselves among the rows.
#include "core/scalar.hpp"
#include "kernels/primitives/loops_cuda.cuh"
#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {
namespace {

/// Half the warps that a multiprocessor could hold. With more, each has too few registers to keep
/// all its loads in flight, and the product is up to a third slower.
constexpr unsigned block_warps = 16;
constexpr unsigned blocks_per_multiprocessor = 2;
constexpr unsigned block_threads = block_warps * warp_size;
constexpr unsigned lane_entries = group_entries / warp_size;
static_assert(group_rows <= warp_size);

/// The matrix is read once, so it is loaded in a way that leaves the cache to x.
template <class T>
__device__ T stream_in(const T& value) {
  return __ldcs(&value);
}

template <class T>
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    multiply_groups(const typename CsrProduct<T>::Views v, const GridSum<double> grid_sum) {
  __shared__ T all_products[block_warps][group_entries];
  T* const products = all_products[threadIdx.x / warp_size];
  const CsrView<T>& a = v.matrix;
  const unsigned lane = threadIdx.x % warp_size;
  if (v.halted[0] != 0) return;

  double form = 0;
  for (unsigned g = blockIdx.x * block_warps + threadIdx.x / warp_size; g + 1 < a.groups.size();
       g += gridDim.x * block_warps) {
    const RowGroup group = a.groups[g];
    const RowGroup next = a.groups[g + 1];
    const unsigned entries = next.entry - group.entry;
    const LocalIndex* const columns = a.columns.data() + group.entry;
    const T* const values = a.values.data() + group.entry;

    // Each row gets the same power of two of lanes.
    const unsigned shift = __clz(next.row - group.row - 1) - __clz(warp_size - 1);
    const unsigned row_lanes = 1U << shift;
    const unsigned row = group.row + (lane >> shift);
    const unsigned place = lane & (row_lanes - 1);
    const bool has_row = row < next.row;

    T sum{};
    if (entries > group_entries) {
#pragma unroll 4
      for (unsigned at = lane; at < entries; at += warp_size) {
        sum += stream_in(values[at]) * __ldg(&v.x[stream_in(columns[at])]);
      }
    } else {
      // All loads are issued before any is used.
      LocalIndex column[lane_entries];
      T value[lane_entries];
#pragma unroll
      for (unsigned k = 0; k < lane_entries; ++k) {
        const unsigned at = k * warp_size + lane;
        column[k] = at < entries ? stream_in(columns[at]) : group.row;
        value[k] = at < entries ? stream_in(values[at]) : T{};
      }
      const unsigned first = has_row ? __ldg(&a.row_starts[row]) - group.entry : 0;
      const unsigned end = has_row ? __ldg(&a.row_starts[row + 1]) - group.entry : 0;
#pragma unroll
      for (unsigned k = 0; k < lane_entries; ++k) {
        products[k * warp_size + lane] = value[k] * __ldg(&v.x[column[k]]);
      }
      __syncwarp();
      for (unsigned at = first + place; at < end; at += row_lanes) sum += products[at];
      __syncwarp();
    }

    for (unsigned distance = row_lanes / 2; distance > 0; distance /= 2) {
      sum += __shfl_down_sync(all_lanes, sum, distance);
    }
    if (has_row && place == 0) {
      v.y[row] = sum;
      form += real_product(__ldg(&v.x[row]), sum);
    }
  }
  grid_sum(form, [&](double total) { v.form[0] = total; });
}

}  // namespace

template <class T>
void CsrProduct<T>::run(const Cuda& cuda, Views v) const {
  const unsigned blocks = resident_blocks<multiply_groups<T>, block_threads>(
      cuda, (v.matrix.groups.size() - 1) * warp_size);
  multiply_groups<T><<<blocks, block_threads, 0, cuda.stream>>>(v, GridSum<double>(cuda, blocks));
}

template void CsrProduct<float>::run(const Cuda&, Views) const;
template void CsrProduct<double>::run(const Cuda&, Views) const;

}  // namespace sparsec::kernels
