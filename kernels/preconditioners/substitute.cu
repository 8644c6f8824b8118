// Substitution on a CUDA device. A wide level is a launch of its own. A run of narrow ones is one
// block's work, since a barrier costs less than a launch.
#include <algorithm>
#include <bit>

#include "kernels/preconditioners/substitute.hpp"
#include "kernels/sparse/product.cuh"

namespace sparsec::kernels {
namespace {

constexpr unsigned wide_threads = 128;
constexpr unsigned narrow_threads = 1024;

/// A few lanes share each row, so that a level takes few dependent loads. Whole warps call this.
template <class T>
__device__ void substitute_row(const SubstituteViews<T>& v, LocalIndex first, LocalIndex end,
                               unsigned lane_bits) {
  const TriangleView<T>& a = v.triangle;
  const unsigned row_lanes = 1U << lane_bits;
  const std::size_t place =
      first + ((std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) >> lane_bits);
  const unsigned lane = threadIdx.x % row_lanes;
  const Out<T> z = v.z[blockIdx.y];
  LocalIndex row = 0;
  T sum{};
  if (place < end) {
    row = a.rows[place];
    if (lane == 0)
      sum = a.factors.empty() ? v.r[blockIdx.y][row] : a.factors[place] * v.r[blockIdx.y][row];
#pragma unroll 4
    for (LocalIndex entry = a.pattern.row_starts[place] + lane;
         entry < a.pattern.row_starts[place + 1]; entry += row_lanes) {
      sum -= stream_in(a.values[entry]) * z[stream_in(a.pattern.columns[entry])];
    }
  }
  sum = warp_sum(sum, row_lanes);
  if (place < end && lane == 0) z[row] = sum;
}

template <class T>
__global__ void __launch_bounds__(wide_threads)
    wide_level(const SubstituteViews<T> v, LocalIndex first, LocalIndex end, unsigned lane_bits) {
  if (!v.halts.of(blockIdx.y)) substitute_row(v, first, end, lane_bits);
}

template <class T>
__global__ void __launch_bounds__(narrow_threads)
    narrow_levels(const SubstituteViews<T> v, LocalIndex first_level, LocalIndex end_level,
                  unsigned lane_bits) {
  if (v.halts.of(blockIdx.y)) return;
  for (LocalIndex level = first_level; level < end_level; ++level) {
    substitute_row(v, v.level_starts[level], v.level_starts[level + 1], lane_bits);
    __syncthreads();
  }
}

}  // namespace

template <class T>
void SubstituteByLevels<T>::run(const Cuda& cuda, SubstituteViews<T> v) const {
  const std::size_t mean_length = v.triangle.values.size() / (v.triangle.rows.size() + 1);
  const unsigned lane_bits = std::min<unsigned>(5, std::bit_width(mean_length / 2));
  const auto threads_of = [&](std::size_t level) {
    return std::size_t{level_starts[level + 1] - level_starts[level]} << lane_bits;
  };
  const std::size_t levels = level_starts.size() - 1;
  for (std::size_t level = 0; level < levels;) {
    std::size_t end = level;
    while (end < levels && threads_of(end) <= narrow_threads) ++end;
    if (end > level) {
      narrow_levels<<<dim3(1, v.r.count()), narrow_threads, 0, cuda.stream>>>(v, level, end,
                                                                              lane_bits);
      level = end;
    } else {
      const dim3 grid(divide_up<std::size_t>(threads_of(level), wide_threads), v.r.count());
      wide_level<<<grid, wide_threads, 0, cuda.stream>>>(v, level_starts[level],
                                                         level_starts[level + 1], lane_bits);
      ++level;
    }
  }
}

#define SPARSEC_INSTANTIATE(T) template struct SubstituteByLevels<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
