// The sums at the probes on a CUDA device.
//
// Block (x, y) holds tile x of the probes in registers, and takes strip y of the bodies past them
// through shared memory, a batch at a time. Summing by batch, then by strip, keeps the rounding
// error small at any N. Too few probes to fill a tile are held by every thread instead, and the
// threads share out the bodies.
#include <algorithm>

#include "kernels/gravity/device_math.cuh"
#include "kernels/gravity/probe.hpp"
#include "kernels/primitives/loops_cuda.cuh"

namespace sparsec::kernels {
namespace {

#include "kernels/gravity/pair-inl.hpp"
#include "kernels/gravity/probe-inl.hpp"

using Math = DeviceMath<double>;

constexpr unsigned block_threads = 128;

/// Each one more spreads the cost of reading a source, and takes 18 registers.
constexpr int probes_per_thread = 4;
constexpr int few_per_thread = 6;

template <class Law>
struct Source {
  Body body;
  Law law;
};

/// sums is [strip][probe].
template <class Law>
__global__ void __launch_bounds__(block_threads, Law::has_core ? 3 : 4)
    sum_strip(const ProbeForces kernel, const ProbeForces::Views v, std::size_t strip_length,
              Vec3* sums) {
  // Bytes, since a law has no default constructor.
  __shared__ alignas(Source<Law>) std::byte storage[block_threads * sizeof(Source<Law>)];
  auto* const sources = reinterpret_cast<Source<Law>*>(storage);

  // A warp's probes are consecutive, so that a short last tile leaves whole warps at rest.
  const unsigned probe_count = v.probes.size();
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned first =
      (blockIdx.x * block_threads + threadIdx.x - lane) * probes_per_thread + lane;
  Probes<Math, Law, probes_per_thread> probes;
  Vec3 totals[probes_per_thread]{};
#pragma unroll
  for (int k = 0; k < probes_per_thread; ++k) {
    probes.points[k] = identity_frame().point<double>(v.probes, first + k * warp_size);
  }

  const std::size_t end = std::min((blockIdx.y + 1) * strip_length, v.bodies.size());
  for (std::size_t start = blockIdx.y * strip_length; start < end; start += block_threads) {
    const unsigned count = std::min(std::size_t{block_threads}, end - start);
    __syncthreads();
    if (const std::size_t j = start + threadIdx.x; j < end) {
      sources[threadIdx.x] = {v.bodies[j], Law(kernel.softening_with(v.labels[j]))};
    }
    __syncthreads();
    if (first < probe_count) {
#pragma unroll
      for (auto& pull : probes.pulls) pull = {};
#pragma unroll 4
      for (unsigned j = 0; j < count; ++j) probes.feel(sources[j].law, sources[j].body);
#pragma unroll
      for (int k = 0; k < probes_per_thread; ++k) {
        totals[k] += {probes.pulls[k].x, probes.pulls[k].y, probes.pulls[k].z};
      }
    }
  }

#pragma unroll
  for (int k = 0; k < probes_per_thread; ++k) {
    const unsigned probe = first + k * warp_size;
    if (probe < probe_count) sums[blockIdx.y * probe_count + probe] = totals[k];
  }
}

/// Block (x, y) has group x of the probes, and every body that is a whole grid from its own.
template <class Law>
__global__ void __launch_bounds__(block_threads, 3)
    sum_for_few(const ProbeForces kernel, const ProbeForces::Views v, Vec3* sums) {
  // Bytes, since a law has no default constructor.
  __shared__ alignas(Law) std::byte storage[particle_types * sizeof(Law)];
  auto* const laws = reinterpret_cast<Law*>(storage);
  if (const auto type = static_cast<std::uint8_t>(threadIdx.x); type < particle_types) {
    laws[type] = Law(kernel.softening_with({.type = type}));
  }
  const unsigned first = blockIdx.x * few_per_thread;
  Probes<Math, Law, few_per_thread> probes;
#pragma unroll
  for (int k = 0; k < few_per_thread; ++k) {
    probes.points[k] = identity_frame().point<double>(v.probes, first + k);
    probes.pulls[k] = {};
  }
  __syncthreads();

#pragma unroll 2
  for (std::size_t j = blockIdx.y * block_threads + threadIdx.x; j < v.bodies.size();
       j += gridDim.y * block_threads) {
    const Body body = v.bodies[j];  // one wide load
    probes.feel(laws[v.labels[j].type], body);
  }
#pragma unroll
  for (int k = 0; k < few_per_thread; ++k) {
    __syncthreads();
    const Vec3 sum = block_sum(Vec3{probes.pulls[k].x, probes.pulls[k].y, probes.pulls[k].z});
    if (threadIdx.x == 0 && first + k < v.probes.size()) {
      sums[blockIdx.y * v.probes.size() + first + k] = sum;
    }
  }
}

/// A warp for each probe.
__global__ void add_strips(In<Vec3> sums, double scale, Out<Vec3> accelerations) {
  const std::size_t probes = accelerations.size();
  const std::size_t probe = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) / warp_size;
  if (probe >= probes) return;
  const unsigned lane = threadIdx.x % warp_size;
  Vec3 total{};
  for (std::size_t slot = lane * probes + probe; slot < sums.size(); slot += warp_size * probes) {
    total += sums[slot];
  }
  total = warp_sum(total);
  if (lane == 0) accelerations[probe] = scale * total;
}

/// All blocks have as much work, so there are as many as the device runs at once.
template <class Law>
void sum_at_probes(const Cuda& cuda, const ProbeForces& kernel, const ProbeForces::Views& v) {
  const unsigned probes = v.probes.size();
  const bool are_few = probes < block_threads * probes_per_thread;
  const unsigned tiles =
      divide_up<unsigned>(probes, are_few ? few_per_thread : block_threads * probes_per_thread);
  const std::size_t threads = tiles * v.bodies.size();
  const unsigned blocks = are_few ? resident_blocks<sum_for_few<Law>, block_threads>(cuda, threads)
                                  : resident_blocks<sum_strip<Law>, block_threads>(cuda, threads);
  const dim3 grid(tiles, std::max(1U, blocks / tiles));
  const auto sums = cuda.scratch->take<Vec3>(std::size_t{grid.y} * probes);
  if (are_few) {
    sum_for_few<Law><<<grid, block_threads, 0, cuda.stream>>>(kernel, v, sums.data());
  } else {
    sum_strip<Law><<<grid, block_threads, 0, cuda.stream>>>(
        kernel, v, divide_up<std::size_t>(v.bodies.size(), grid.y), sums.data());
  }
  add_strips<<<divide_up(probes, block_threads / warp_size), block_threads, 0, cuda.stream>>>(
      sums, kernel.law.gravitational_constant, v.accelerations);
}

}  // namespace

void ProbeForces::run(const Cuda& cuda, Views v) const {
  if (v.probes.empty()) return;
  with_law(softest_law(), [&]<template <class> class LawOf>() {
    sum_at_probes<Apart<Math, LawOf<Math>>>(cuda, *this, v);
  });
}

}  // namespace sparsec::kernels
