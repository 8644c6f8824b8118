// The BCSR product on a CUDA device. Each row gets a few lanes, which take its blocks in turn. The
// lanes of a block row's rows read the same cache lines at the same time.
#include <algorithm>
#include <bit>
#include <type_traits>

#include "kernels/sparse/bcsr.hpp"
#include "kernels/sparse/product.cuh"

namespace sparsec::kernels {
namespace {

constexpr unsigned block_threads = 256;

/// Blocks that a lane loads at a time. More would cost registers, and so threads.
constexpr unsigned batch = 2;

/// What one lane takes of a row: every `stride`th block from `first`.
struct LaneBlocks {
  LocalIndex first;
  LocalIndex end;
  unsigned stride;
  unsigned row;  ///< within the blocks
};

template <class T>
__device__ T sum_any_blocks(const BcsrView<T>& a, In<T> x, LaneBlocks own) {
  T sum{};
  for (LocalIndex b = own.first; b < own.end; b += own.stride) {
    const T* const values = &a.values[b * a.block.size() + own.row * a.block.columns];
    const LocalIndex left = cached(a.pattern.columns[b]) * a.block.columns;
    const unsigned width = min(a.block.columns, static_cast<LocalIndex>(x.size()) - left);
    for (unsigned j = 0; j < width; ++j) sum += cached(values[j]) * cached(x[left + j]);
  }
  return sum;
}

/// A block's row of even length is aligned for loads of two.
template <unsigned Side, class T>
__device__ void load_row(const T* from, T (&to)[Side]) {
  using Two = std::conditional_t<std::is_same_v<T, float>, float2, double2>;
#pragma unroll
  for (unsigned j = 0; j < Side; j += 2 - Side % 2) {
    if constexpr (Side % 2 == 0) {
      const Two two = __ldg(reinterpret_cast<const Two*>(from + j));
      to[j] = two.x;
      to[j + 1] = two.y;
    } else {
      to[j] = cached(from[j]);
    }
  }
}

/// The loads of a batch of blocks are all issued before any is used.
template <unsigned Side, class T>
__device__ T sum_square_blocks(const BcsrView<T>& a, In<T> x, LaneBlocks own) {
  const LocalIndex last = x.size() - 1;
  T sum{};
  for (LocalIndex first = own.first; first < own.end; first += batch * own.stride) {
    LocalIndex left[batch];
    T value[batch][Side]{};
#pragma unroll
    for (unsigned s = 0; s < batch; ++s) {
      const std::size_t b = first + s * own.stride;
      left[s] = b < own.end ? cached(a.pattern.columns[b]) * Side : 0;
      const T* const values = a.values.data() + (b * Side + own.row) * Side;
      if (b < own.end) load_row(values, value[s]);
    }
#pragma unroll
    for (unsigned s = 0; s < batch; ++s) {
      if (first + s * own.stride >= own.end) continue;
#pragma unroll
      for (unsigned j = 0; j < Side; ++j) sum += value[s][j] * cached(x[min(left[s] + j, last)]);
    }
  }
  return sum;
}

template <class T, unsigned Side>
__global__ void __launch_bounds__(block_threads, Side <= 4 ? 5 : 4)
    multiply_blocks(const BcsrView<T> a, const Operands<T> v, const unsigned lane_bits,
                    const GridSum<double> grid_sum) {
  if (v.halts.all()) return;
  const unsigned height = Side > 0 ? Side : a.block.rows;
  const unsigned row_lanes = 1U << lane_bits;
  double form = 0;
  for (const std::size_t thread :
       Share(round_up<std::size_t>(v.y.length() << lane_bits, warp_size))) {
    const LocalIndex row = thread >> lane_bits;
    const unsigned lane = thread & (row_lanes - 1);
    const bool has_row = row < v.y.length();
    const LocalIndex* const starts = a.pattern.row_starts.data() + row / height;
    const LaneBlocks own{has_row ? cached(starts[0]) + lane : 0, has_row ? cached(starts[1]) : 0,
                         row_lanes, row % height};
    for (unsigned k = 0; k < v.x.count(); ++k) {
      T sum;
      if constexpr (Side > 0) {
        sum = sum_square_blocks<Side>(a, v.x[k], own);
      } else {
        sum = sum_any_blocks(a, v.x[k], own);
      }
      sum = warp_sum(sum, row_lanes);
      if (!has_row || lane != 0) continue;
      v.y[k][row] = sum;
      form += real_product(cached(v.x[k][row]), sum);
    }
  }
  sum_form(v, grid_sum, form);
}

template <class T, unsigned Side>
void launch(const Cuda& cuda, const BcsrView<T>& a, const Operands<T>& v) {
  const std::size_t mean_blocks = a.pattern.columns.size() / (a.pattern.rows() + 1);
  const unsigned lane_bits = std::min<unsigned>(5, std::bit_width(mean_blocks / 4));
  constexpr auto kernel = multiply_blocks<T, Side>;
  const unsigned blocks = resident_blocks<kernel, block_threads>(cuda, v.y.length() << lane_bits);
  kernel<<<blocks, block_threads, 0, cuda.stream>>>(a, v, lane_bits, GridSum<double>(cuda, blocks));
}

}  // namespace

template <class T>
void multiply(const Cuda& cuda, const BcsrView<T>& a, const Operands<T>& v) {
  with_tuned_side<T>(a.block, [&]<unsigned Side>() { launch<T, Side>(cuda, a, v); });
}

#define SPARSEC_INSTANTIATE(T) \
  template void multiply(const Cuda&, const BcsrView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
