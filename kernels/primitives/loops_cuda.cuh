// The loops of loops.hpp on a CUDA device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "core/sizes.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned loop_threads = 512;

/// The indices of one thread: every one that is a whole number of grids from its first.
class Share {
 public:
  struct Iterator {
    std::size_t index;

    __device__ std::size_t operator*() const { return index; }
    __device__ void operator++() { index += std::size_t{gridDim.x} * blockDim.x; }
    __device__ bool operator!=(std::size_t end) const { return index < end; }
  };

  __device__ explicit Share(std::size_t count) : count_(count) {}

  __device__ Iterator begin() const { return {std::size_t{blockIdx.x} * blockDim.x + threadIdx.x}; }
  __device__ std::size_t end() const { return count_; }
  __device__ bool leads() const { return *begin() == 0; }

 private:
  std::size_t count_;
};

template <class Test, class Body>
__device__ void for_each_where(Share share, const Test& test, const Body& body) {
  for (const std::size_t i : share) {
    if (test(i)) body(i);
  }
}

/// The sum over each run of so many lanes, a power of two, valid in the run's first lane.
template <class Value>
__device__ Value warp_sum(Value value, unsigned lanes = warp_size) {
  static_assert(sizeof(Value) % sizeof(int) == 0);
  if constexpr (sizeof(Value) >=
                128) {  // so many shuffles that a warp with nothing to add skips them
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

/// Enough blocks to cover `count` threads, but no more than the device runs at once.
template <auto Kernel, unsigned Threads>
unsigned resident_blocks(const Cuda& cuda, std::size_t count) {
  static const int per_multiprocessor = [] {
    int blocks = 1;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, Kernel, Threads, 0);
    return std::max(blocks, 1);
  }();
  return std::clamp<std::size_t>(divide_up<std::size_t>(count, Threads), 1,
                                 per_multiprocessor * cuda.multiprocessors);
}

template <class Body>
__global__ void __launch_bounds__(loop_threads) for_each_kernel(std::size_t count, Body body) {
  for (const std::size_t i : Share(count)) body(i);
}

constexpr unsigned heavy_threads = 64;

template <class Body>
__global__ void __launch_bounds__(heavy_threads, 1) heavy_kernel(std::size_t count, Body body) {
  const std::size_t i = std::size_t{blockIdx.x} * heavy_threads + threadIdx.x;
  if (i < count) body(i);
}

template <class Body>
__global__ void __launch_bounds__(loop_threads) share_kernel(std::size_t count, Body body) {
  body(Share(count));
}

template <class Value, class Body, class Finish>
__global__ void __launch_bounds__(loop_threads)
    reduce_kernel(std::size_t count, Body body, Finish finish, GridSum<Value> sum) {
  sum(body(Share(count)), [&](unsigned /*row*/, const Value& total) { finish(total); });
}

template <class Body>
__global__ void __launch_bounds__(loop_threads) vectors_kernel(std::size_t count, Body body) {
  body(blockIdx.y, Share(count));
}

template <class Value, class Body, class Finish>
__global__ void __launch_bounds__(loop_threads, sizeof(Value) >= 128 ? 1 : 0)
    reduce_vectors_kernel(std::size_t count, Body body, Finish finish, GridSum<Value> sum) {
  sum(body(blockIdx.y, Share(count)), finish);
}

template <class Body>
void for_each(const Cuda& cuda, std::size_t count, const Body& body) {
  if (count == 0) return;
  const unsigned blocks = resident_blocks<for_each_kernel<Body>, loop_threads>(cuda, count);
  for_each_kernel<<<blocks, loop_threads, 0, cuda.stream>>>(count, body);
}

template <class Body>
void for_each_heavy(const Cuda& cuda, std::size_t count, const Body& body) {
  if (count == 0) return;
  const unsigned blocks = divide_up<std::size_t>(count, heavy_threads);
  // These are mostly links of a chain, which would stall behind a long kernel in another stream.
  cudaLaunchAttribute ahead{.id = cudaLaunchAttributePriority, .val = {.priority = -1}};
  const cudaLaunchConfig_t launch{.gridDim = blocks,
                                  .blockDim = heavy_threads,
                                  .stream = cuda.stream,
                                  .attrs = &ahead,
                                  .numAttrs = 1};
  cudaLaunchKernelEx(&launch, heavy_kernel<Body>, count, body);
}

template <class Body>
void for_each_share(const Cuda& cuda, std::size_t count, const Body& body) {
  const unsigned blocks = resident_blocks<share_kernel<Body>, loop_threads>(cuda, count);
  share_kernel<<<blocks, loop_threads, 0, cuda.stream>>>(count, body);
}

template <class Value, class Body, class Finish>
void reduce(const Cuda& cuda, std::size_t count, const Body& body, const Finish& finish) {
  const unsigned blocks =
      resident_blocks<reduce_kernel<Value, Body, Finish>, loop_threads>(cuda, count);
  reduce_kernel<<<blocks, loop_threads, 0, cuda.stream>>>(count, body, finish,
                                                          GridSum<Value>(cuda, blocks));
}

template <class Body>
void for_each_share(const Cuda& cuda, std::size_t vectors, std::size_t count, const Body& body) {
  // With no sum to take, many short blocks stream 5% faster than resident ones that loop.
  const dim3 grid(count / (2 * loop_threads) + 1, vectors);
  vectors_kernel<<<grid, loop_threads, 0, cuda.stream>>>(count, body);
}

template <class Value, class Body, class Finish>
void reduce(const Cuda& cuda, std::size_t vectors, std::size_t count, const Body& body,
            const Finish& finish) {
  const dim3 grid(
      resident_blocks<reduce_vectors_kernel<Value, Body, Finish>, loop_threads>(cuda, count),
      vectors);
  reduce_vectors_kernel<<<grid, loop_threads, 0, cuda.stream>>>(count, body, finish,
                                                                GridSum<Value>(cuda, grid));
}

}  // namespace sparsec::kernels
