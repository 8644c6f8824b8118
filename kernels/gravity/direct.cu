// Direct summation on a CUDA device.
//
// A block holds a tile of targets in registers and takes a chunk of sources past them. Within a
// warp, each lane works on a different source, and a source's running sum moves from lane to lane
// with it. Blocks write their sums to slots of their own, which a second kernel adds up in order.
// A pass covers a bounded rectangle of tiles and chunks, so the slots take bounded memory.
#include <algorithm>

#include "kernels/gravity/device_math.cuh"
#include "kernels/gravity/direct.hpp"
#include "kernels/gravity/frame.hpp"
#include "kernels/primitives/loops_cuda.cuh"

namespace sparsec::kernels {
namespace {

#include "kernels/gravity/pair-inl.hpp"

constexpr unsigned block_warps = 4;
constexpr unsigned block_threads = block_warps * warp_size;

/// As many as the registers hold: each one more spreads the cost of moving a source.
template <class Real>
constexpr int targets_per_thread = sizeof(Real) == sizeof(float) ? 16 : 8;

template <class Real>
constexpr unsigned tile_length = block_threads * targets_per_thread<Real>;

/// One launch. Block (x, y) has tile x of the targets and chunk y of the sources.
template <class Real>
struct Pass {
  BodySet targets;
  BodySet sources;
  bool triangular;  ///< the two sets are one, and only pairs with source after target count
  unsigned chunk_length;
  ForceLaw law;
  const Frame* frame;     ///< null for the identity
  Pull<Real>* actions;    ///< [chunk][target]
  Pull<Real>* reactions;  ///< [tile][source]

  __device__ Frame load_frame() const {
    return sizeof(Real) == sizeof(float) ? *frame : identity_frame();
  }
  __host__ __device__ unsigned tiles() const {
    return divide_up<unsigned>(targets.bodies.size(), tile_length<Real>);
  }
  __host__ __device__ unsigned chunks() const {
    return divide_up<unsigned>(sources.bodies.size(), chunk_length);
  }
};

/// Takes 32 sources past a warp's targets, and returns the pull on source number `lane`.
/// counts(j) gives the `counts` of Targets::meet for source j.
template <bool WithPotential, class Targets, class Law, class Real, class Counts>
__device__ __forceinline__ Pull<Real> rotate_sources(Targets& targets, const Law& law,
                                                     const Point<Real>* sources,
                                                     const Counts& counts) {
  const unsigned lane = threadIdx.x % warp_size;
  Pull<Real> pull{};
#pragma unroll 2
  for (unsigned step = 0; step < warp_size; ++step) {
    const unsigned j = (lane + step) % warp_size;
    const Point<Real> source = sources[j];
    targets.meet(law, source, pull, counts(j));
    pull.x = __shfl_sync(all_lanes, pull.x, lane + 1);
    pull.y = __shfl_sync(all_lanes, pull.y, lane + 1);
    pull.z = __shfl_sync(all_lanes, pull.z, lane + 1);
    if constexpr (WithPotential) pull.depth = __shfl_sync(all_lanes, pull.depth, lane + 1);
  }
  return pull;
}

/// The potentials' sums need so many more registers that one block fewer fits.
template <class Real, template <class> class LawOf, bool WithPotential>
__global__ void __launch_bounds__(block_threads, WithPotential ? 2 : 3)
    sum_tile(const Pass<Real> pass) {
  using Math = DeviceMath<Real>;
  constexpr int count = targets_per_thread<Real>;
  __shared__ Point<Real> sources[block_threads];
  __shared__ Pull<Real> warp_pulls[block_warps][block_threads];

  const unsigned target_count = pass.targets.bodies.size();
  const unsigned source_count = pass.sources.bodies.size();
  const unsigned tile_start = blockIdx.x * tile_length<Real>;
  const unsigned chunk_start = blockIdx.y * pass.chunk_length;
  const unsigned chunk_end = min(chunk_start + pass.chunk_length, source_count);
  if (pass.triangular && chunk_start < tile_start) return;
  const bool on_diagonal = pass.triangular && chunk_start < tile_start + tile_length<Real>;
  const unsigned first_target = tile_start + threadIdx.x;

  const LawOf<Math> law(pass.law.softening * pass.load_frame().per_length);
  Targets<Math, LawOf<Math>, count, WithPotential> targets;
#pragma unroll
  for (int k = 0; k < count; ++k) {
    targets.points[k] = pass.load_frame().template point<Real>(pass.targets.bodies,
                                                               first_target + k * block_threads);
    targets.pulls[k] = {};
  }

  for (unsigned start = chunk_start; start < chunk_end; start += block_threads) {
    const unsigned source = start + threadIdx.x;
    sources[threadIdx.x] = pass.load_frame().template point<Real>(pass.sources.bodies, source);
    __syncthreads();
    for (unsigned at = 0; at < block_threads && start + at < chunk_end; at += warp_size) {
      const auto later_only = [&](unsigned j) {
        const int lead = static_cast<int>(start + at + j - first_target);
        return [lead](int k) { return lead > k * static_cast<int>(block_threads); };
      };
      const auto all = [](unsigned) { return AllPairs{}; };
      warp_pulls[threadIdx.x / warp_size][at + threadIdx.x % warp_size] =
          on_diagonal ? rotate_sources<WithPotential>(targets, law, sources + at, later_only)
                      : rotate_sources<WithPotential>(targets, law, sources + at, all);
    }
    __syncthreads();
    if (source < chunk_end) {
      Pull<Real> pull = warp_pulls[0][threadIdx.x];
      for (unsigned warp = 1; warp < block_warps; ++warp) {
        pull = pull + warp_pulls[warp][threadIdx.x];
      }
      pass.reactions[blockIdx.x * source_count + source] = pull;
    }
  }

#pragma unroll
  for (int k = 0; k < count; ++k) {
    const unsigned target = first_target + k * block_threads;
    if (target < target_count) pass.actions[blockIdx.y * target_count + target] = targets.pulls[k];
  }
}

template <class Real>
__device__ Pull<double> sum_slots(const Pull<Real>* slots, unsigned stride, unsigned first,
                                  unsigned end) {
  Pull<double> sum{};
#pragma unroll 8
  for (unsigned slot = first; slot < end; ++slot) {
    const Pull<Real> pull = slots[slot * stride];
    sum = sum + Pull<double>{pull.x, pull.y, pull.z, pull.depth};
  }
  return sum;
}

/// Thread i serves both target i and source i, since they may be the same body.
template <class Real>
__global__ void add_slots(const Pass<Real> pass) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const auto add = [&](Field& field, const Pull<double>& pull) {
    field = field + pass.load_frame().field(pull, pass.law);
  };
  const unsigned tile = i / tile_length<Real>;
  if (const unsigned count = pass.targets.bodies.size(); i < count) {
    const unsigned first = pass.triangular ? tile * tile_length<Real> / pass.chunk_length : 0;
    add(pass.targets.fields[i], sum_slots(pass.actions + i, count, first, pass.chunks()));
  }
  if (const unsigned count = pass.sources.bodies.size(); i < count) {
    const unsigned end = pass.triangular ? tile + 1 : pass.tiles();
    add(pass.sources.fields[i], sum_slots(pass.reactions + i, count, 0, end));
  }
}

__global__ void fit_frame(In<Body> a, In<Body> b, PairSettings settings, Frame* frame) {
  *frame = fitted_frame(a, b, settings);
}

/// Shorter chunks give a small problem more blocks, but also more slots to add up. `work` is the
/// number of tiles times the sources that each meets.
unsigned choose_chunk_length(unsigned longest, std::size_t work, const Cuda& cuda) {
  unsigned length = longest;
  const auto blocks_per_multiprocessor = [&] { return work / length / cuda.multiprocessors; };
  while (length > block_threads && blocks_per_multiprocessor() < 8) length /= 2;
  while (length > warp_size && blocks_per_multiprocessor() < 1) length /= 2;
  return length;
}

template <class Real, template <class> class LawOf>
void sum_in_passes(const Cuda& cuda, const PairSettings& settings, BodySet targets,
                   BodySet sources) {
  // Longer passes leave fewer multiprocessors idle at their ends, but need more slots: these
  // take 256 MiB, and four times as much would gain 3%.
  constexpr std::size_t pass_length = 64 * tile_length<Real>;
  const bool one_set = targets.bodies.data() == sources.bodies.data();
  const std::size_t width = std::min(pass_length, targets.bodies.size());
  const std::size_t height = std::min(pass_length, sources.bodies.size());

  const std::size_t tiles = divide_up<std::size_t>(width, tile_length<Real>);
  const unsigned chunk_length =
      choose_chunk_length(tile_length<Real>, tiles * height / (one_set ? 2 : 1), cuda);

  Pass<Real> pass{.chunk_length = chunk_length, .law = settings.law};
  pass.actions =
      cuda.scratch->take<Pull<Real>>(divide_up<std::size_t>(height, chunk_length) * width).data();
  pass.reactions = cuda.scratch->take<Pull<Real>>(tiles * height).data();
  if constexpr (sizeof(Real) == sizeof(float)) {
    Frame* frame = cuda.scratch->take<Frame>(1).data();
    fit_frame<<<1, 1, 0, cuda.stream>>>(targets.bodies, sources.bodies, settings, frame);
    pass.frame = frame;
  }

  const auto kernel =
      settings.with_potential ? sum_tile<Real, LawOf, true> : sum_tile<Real, LawOf, false>;
  for (std::size_t i = 0; i < targets.bodies.size(); i += pass_length) {
    for (std::size_t j = one_set ? i : 0; j < sources.bodies.size(); j += pass_length) {
      pass.targets = part_of(targets, i, pass_length);
      pass.sources = part_of(sources, j, pass_length);
      pass.triangular = one_set && i == j;
      kernel<<<dim3(pass.tiles(), pass.chunks()), block_threads, 0, cuda.stream>>>(pass);
      const unsigned bodies = std::max(pass.targets.bodies.size(), pass.sources.bodies.size());
      add_slots<<<divide_up(bodies, block_threads), block_threads, 0, cuda.stream>>>(pass);
    }
  }
}

}  // namespace

void sum_pairs(const Cuda& cuda, const PairSettings& settings, BodySet targets, BodySet sources) {
  if (targets.bodies.empty() || sources.bodies.empty()) return;
  with_law(settings.law, [&]<template <class> class LawOf>() {
    if (settings.precision == Precision::float32) {
      sum_in_passes<float, LawOf>(cuda, settings, targets, sources);
    } else {
      sum_in_passes<double, LawOf>(cuda, settings, targets, sources);
    }
  });
}

}  // namespace sparsec::kernels
