// The loops of loops.hpp on a CUDA device.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/sizes.hpp"
#include "kernels/context.hpp"
#include "kernels/primitives/sums_cuda.cuh"

namespace sparsec::kernels {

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
