// The CSR product on a CUDA device. A warp reads a group's entries in storage order, whatever rows
// they belong to, so every load is coalesced. The products meet in shared memory, where the lanes
// then divide themselves among the rows.
#include "kernels/sparse/csr.hpp"
#include "kernels/sparse/product.cuh"

namespace sparsec::kernels {
namespace {

/// As many as have room for their products in a block's shared memory.
template <class T>
constexpr unsigned block_warps = is_complex<T> ? 8 : 16;
template <class T>
constexpr unsigned block_threads = block_warps<T> * warp_size;
constexpr unsigned lane_entries = group_entries / warp_size;
static_assert(group_rows <= warp_size);

/// At most half the warps that a multiprocessor could hold. With more, each has too few registers
/// to keep all its loads in flight, and the product is up to a third slower.
constexpr unsigned blocks_per_multiprocessor = 2;

template <class T, bool Several>
__global__ void __launch_bounds__(block_threads<T>, blocks_per_multiprocessor)
    multiply_groups(const CsrView<T> a, const Operands<T> v, const VectorsOut<T> carries,
                    const GridSum<double> grid_sum) {
  __shared__ T all_products[block_warps<T>][group_entries];
  T* const products = all_products[threadIdx.x / warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  if (v.halts.all()) return;

  double form = 0;
  for (unsigned g = blockIdx.x * block_warps<T> + threadIdx.x / warp_size; g + 1 < a.groups.size();
       g += gridDim.x * block_warps<T>) {
    const RowGroup group = a.groups[g];
    const RowGroup next = a.groups[g + 1];
    const unsigned entries = next.entry - group.entry;
    const bool is_carry = next.row == group.row;
    const unsigned rows = is_carry ? 1 : next.row - group.row;

    // All loads are issued before any is used.
    LocalIndex column[lane_entries];
    T value[lane_entries];
    const LocalIndex* const columns = a.pattern.columns.data() + group.entry;
    const T* const values = a.values.data() + group.entry;
#pragma unroll
    for (unsigned e = 0; e < lane_entries; ++e) {
      const unsigned at = e * warp_size + lane;
      column[e] = at < entries ? stream_in(columns[at]) : 0;
      value[e] = at < entries ? stream_in(values[at]) : T{};
    }

    // Each row gets the same power of two of lanes.
    const unsigned shift = __clz(rows - 1) - __clz(warp_size - 1);
    const unsigned row_lanes = 1U << shift;
    const unsigned row = group.row + (lane >> shift);
    const unsigned place = lane & (row_lanes - 1);
    const bool has_row = lane >> shift < rows;
    const auto start_of = [&](unsigned r) {
      return has_row
                 ? min(max(cached(a.pattern.row_starts[r]), group.entry), next.entry) - group.entry
                 : 0;
    };
    const unsigned first = start_of(row);
    const unsigned end = start_of(row + 1);

    for (unsigned k = 0; k < (Several ? v.x.count() : 1); ++k) {
      const In<T> x = v.x[k];
#pragma unroll
      for (unsigned e = 0; e < lane_entries; ++e) {
        products[e * warp_size + lane] = value[e] * cached(x[column[e]]);
      }
      __syncwarp();
      T sum{};
      for (unsigned at = first + place; at < end; at += row_lanes) sum += products[at];
      __syncwarp();
      sum = warp_sum(sum, row_lanes);
      if (!has_row || place != 0) continue;
      (is_carry ? carries[k][g] : v.y[k][row]) = sum;
      if (!v.form.empty()) form += real_product(cached(x[row]), sum);
    }
  }
  sum_form(v, grid_sum, form);
}

/// One warp per long row and vector.
template <class T>
__global__ void add_carries(const In<LongRow> long_rows, const VectorsOut<T> carries,
                            const Operands<T> v) {
  const unsigned index = blockIdx.x * block_warps<T> + threadIdx.x / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  if (v.halts.all() || index >= long_rows.size()) return;
  const auto [row, first, end] = long_rows[index];
  T sum{};
#pragma unroll 8
  for (unsigned g = first + lane; g < end; g += warp_size) sum += carries[blockIdx.y][g];
  sum = warp_sum(sum);
  if (lane == 0) v.y[blockIdx.y][row] += sum;
}

template <class T, bool Several>
void launch(const Cuda& cuda, const CsrView<T>& a, const Operands<T>& v, VectorsOut<T> carries) {
  const unsigned blocks = resident_blocks<multiply_groups<T, Several>, block_threads<T>>(
      cuda, (a.groups.size() - 1) * warp_size);
  multiply_groups<T, Several>
      <<<blocks, block_threads<T>, 0, cuda.stream>>>(a, v, carries, GridSum<double>(cuda, blocks));
}

}  // namespace

template <class T>
void multiply(const Cuda& cuda, const CsrView<T>& a, const Operands<T>& v) {
  const std::size_t count = v.x.count();
  const std::size_t pitch = a.long_rows.empty() ? 0 : a.groups.size();
  const VectorsOut<T> carries{cuda.scratch->take<T>(pitch * count), {pitch, count}};
  (count == 1 ? launch<T, false> : launch<T, true>)(cuda, a, v, carries);
  if (a.long_rows.empty()) return;
  const dim3 grid(divide_up<std::size_t>(a.long_rows.size(), block_warps<T>), count);
  add_carries<<<grid, block_threads<T>, 0, cuda.stream>>>(a.long_rows, carries, v);
}

#define SPARSEC_INSTANTIATE(T) \
  template void multiply(const Cuda&, const CsrView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
