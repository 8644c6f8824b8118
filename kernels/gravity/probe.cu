// The sums at the probes on a CUDA device.
//
// Block (x, y) holds tile x of the probes in registers, and takes strip y of the bodies past them
// through shared memory, a batch at a time. Summing by batch, then by strip, keeps the rounding
// error small at any N.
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

__global__ void add_strips(In<Vec3> sums, double scale, Out<Vec3> accelerations) {
  const unsigned probe = blockIdx.x * blockDim.x + threadIdx.x;
  if (probe >= accelerations.size()) return;
  Vec3 total{};
  for (std::size_t slot = probe; slot < sums.size(); slot += accelerations.size()) {
    total += sums[slot];
  }
  accelerations[probe] = scale * total;
}

/// All blocks have as much work, so there are as many as the device runs at once.
template <class Law>
void sum_at_probes(const Cuda& cuda, const ProbeForces& kernel, const ProbeForces::Views& v) {
  const unsigned probes = v.probes.size();
  const unsigned tiles = divide_up(probes, block_threads * probes_per_thread);
  const unsigned blocks =
      resident_blocks<sum_strip<Law>, block_threads>(cuda, tiles * v.bodies.size());
  const unsigned strips = std::max(1U, blocks / tiles);
  const auto sums = cuda.scratch->take<Vec3>(strips * probes);
  sum_strip<Law><<<dim3(tiles, strips), block_threads, 0, cuda.stream>>>(
      kernel, v, divide_up<std::size_t>(v.bodies.size(), strips), sums.data());
  add_strips<<<divide_up(probes, block_threads), block_threads, 0, cuda.stream>>>(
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
