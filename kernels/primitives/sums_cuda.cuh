// Sums over the threads of a warp, a block or a grid, each in a fixed order.
#pragma once

#include <cstddef>
#include <cstring>

#include "kernels/context.hpp"

namespace sparsec::kernels {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

/// The sum over each run of so many lanes, a power of two, valid in the run's first lane.
template <class Value>
__device__ Value warp_sum(Value value, unsigned lanes = warp_size) {
  static_assert(sizeof(Value) % sizeof(int) == 0);
  // A large value takes so many shuffles that a warp with nothing to add skips them.
  if constexpr (sizeof(Value) >= 128) {
    int words[sizeof(Value) / sizeof(int)];
    std::memcpy(words, &value, sizeof(Value));
    int bits = 0;
    for (const int word : words) bits |= word;
    if (!__any_sync(all_lanes, bits)) return value;
  }
  for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
    int words[sizeof(Value) / sizeof(int)];
    std::memcpy(words, &value, sizeof(Value));
    for (int& word : words) word = __shfl_down_sync(all_lanes, word, distance);
    Value other;
    std::memcpy(&other, words, sizeof(Value));
    value = value + other;
  }
  return value;
}

/// The sum of this lane's value and those of the lanes before it.
__device__ inline unsigned warp_running_sum(unsigned value) {
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(all_lanes, value, distance);
    if (threadIdx.x % warp_size >= distance) value += earlier;
  }
  return value;
}

/// Of runs laid end to end, one per lane, the lane whose run holds this place; else the last lane.
__device__ inline unsigned lane_holding(unsigned place, unsigned own_end) {
  unsigned lane = 0;
  for (unsigned step = warp_size / 2; step > 0; step /= 2) {
    if (__shfl_sync(all_lanes, own_end, lane + step - 1) <= place) lane += step;
  }
  return lane;
}

/// The sum over a block, valid in thread 0. A barrier must lie between two calls.
template <class Value>
__device__ Value block_sum(Value value) {
  __shared__ Value warp_sums[warp_size];
  value = warp_sum(value);
  if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size] = value;
  __syncthreads();
  if (threadIdx.x >= warp_size) return value;
  return warp_sum(threadIdx.x < blockDim.x / warp_size ? warp_sums[threadIdx.x] : Value{});
}

/// Sums one value per thread over each row of the grid, within the kernel that made the values. The
/// block that finishes last adds up the blocks' sums, always in the same order.
template <class Value>
struct GridSum {
  Value* partials;
  unsigned* ticket;

  GridSum(const Cuda& cuda, dim3 grid)
      : partials(cuda.scratch->take<Value>(std::size_t{grid.x} * grid.y).data()),
        ticket(cuda.ticket) {}

  /// Every thread calls this; one of them calls finish(row, total) for each row of the grid.
  template <class Finish>
  __device__ void operator()(Value value, const Finish& finish) const {
    const unsigned blocks = gridDim.x * gridDim.y;
    value = block_sum(value);
    bool last = false;
    if (threadIdx.x == 0) {
      partials[blockIdx.y * gridDim.x + blockIdx.x] = value;
      __threadfence();
      last = atomicInc(ticket, blocks - 1) == blocks - 1;
      if (last) __threadfence();
    }
    if (!__syncthreads_or(last)) return;
    for (unsigned row = 0; row < gridDim.y; ++row) {
      if (row > 0) __syncthreads();
      Value total{};
      for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
        total = total + partials[row * gridDim.x + block];
      }
      total = block_sum(total);
      if (threadIdx.x == 0) finish(row, total);
    }
  }
};

}  // namespace sparsec::kernels
