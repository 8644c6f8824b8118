// The near field on a CUDA device. A warp takes a leaf.
//
// Each thread holds four of the leaf's particles, so a few threads make a team that holds them all.
// As many teams as fit the warp share out the sources, which are laid end to end in shared memory.
#include <type_traits>

#include "kernels/gravity/device_math.cuh"
#include "kernels/primitives/loops_cuda.cuh"
#include "kernels/tree/near_field.hpp"

namespace sparsec::kernels {
namespace {

#include "kernels/gravity/pair-inl.hpp"
// These need the laws.
#include "kernels/tree/near-inl.hpp"

constexpr int per_thread = largest_leaf / warp_size;
constexpr unsigned stage_length = largest_leaf;

/// A block is one warp, since leaves differ in cost. More of them than this spill registers.
template <class Real>
constexpr int least_blocks = sizeof(Real) == sizeof(float) ? 24 : 12;

__device__ unsigned lane() { return threadIdx.x; }

struct OtherSources {
  int lead;  ///< of the source over target 0

  __device__ bool operator()(int k) const { return k != lead; }
};

template <class Real, template <class> class LawOf>
class LeafSum {
 public:
  __device__ LeafSum(const NearField& kernel, const NearField::Views& v, LocalIndex leaf,
                     Point<Real>* stage)
      : kernel_(kernel),
        v_(v),
        leaf_(leaf),
        stage_(stage),
        first_(v.targets.nodes[leaf].first),
        count_(v.targets.nodes[leaf].end - first_),
        team_size_(divide_up<unsigned>(count_, per_thread)),
        teams_(warp_size / team_size_),
        team_(lane() / team_size_),
        first_target_(lane() % team_size_ * per_thread) {}

  /// Returns false, and leaves the fields as they are, if the precision is too low.
  __device__ bool add_to_fields() {
    load_targets();
    const Target& target = v_.targets.cells[leaf_];
    for (int softening = target.classes.least; softening < particle_types;) {
      const double length = kernel_.settings.softening(softening);
      const Law law(length);
      group_.nearest = Math::splat(HUGE_VAL);
      if (softening == target.classes.least && v_.lists.lists[leaf_].meets_itself) sum_own(law);
      softening = sum_neighbours(law, softening);
      if (std::is_same_v<Real, float> &&
          __any_sync(all_lanes, kernel_.too_close(target, length, group_.nearest))) {
        return false;
      }
    }
    store_sums();
    return true;
  }

 private:
  using Math = DeviceMath<Real>;
  using Law = LawOf<Math>;

  __device__ Frame frame() const {
    return kernel_.settings.frame_at(v_.targets.cells[leaf_].sphere.centre);
  }

  /// Leaves them on the stage too. Spare targets lie far away.
  __device__ void load_targets() {
    const In<Body> bodies = v_.targets.bodies.subspan(first_, count_);
    for (unsigned i = lane(); i < team_size_ * per_thread; i += warp_size) {
      stage_[i] = frame().template point<Real>(bodies, i);
    }
    __syncwarp();
    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      group_.points[k] = stage_[first_target_ + k];
      group_.pulls[k] = {};
    }
  }

  /// The lanes that fill no team take no sources.
  __device__ unsigned first_source() const { return team_ < teams_ ? team_ : stage_length; }

  __device__ void sum_own(const Law& law) {
    for (unsigned j = first_source(); j < count_; j += teams_) {
      group_.meet(law, stage_[j], OtherSources{static_cast<int>(j - first_target_)});
    }
  }

  /// Sums the pairs that have one class of softening, and returns the next class that any has.
  __device__ int sum_neighbours(const Law& law, int softening) {
    const In<LocalIndex> list = v_.lists.near(v_.lists.lists[leaf_]);
    int next = particle_types;
    for (LocalIndex done = 0; done < list.size(); done += warp_size) {
      LocalIndex first = 0;
      LocalIndex count = 0;
      if (done + lane() < list.size()) {
        const Source& source = v_.sources.cells[list[done + lane()]];
        const int wanted = paired(source.classes, v_.targets.cells[leaf_].classes).least;
        if (wanted > softening) next = min(next, wanted);
        first = source.first;
        count = wanted == softening ? source.count : 0;
      }
      sum_runs(law, first, count);
    }
    if (!kernel_.settings.classes.several) return particle_types;
    for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
      next = min(next, __shfl_xor_sync(all_lanes, next, distance));
    }
    return next;
  }

  /// Each lane brings one run of source particles.
  __device__ void sum_runs(const Law& law, LocalIndex first, LocalIndex count) {
    const unsigned end = warp_running_sum(count);
    const LocalIndex shift = first + count - end;
    const unsigned total = __shfl_sync(all_lanes, end, warp_size - 1);
    const unsigned portion = stage_length / teams_ * teams_;
    for (unsigned done = 0; done < total; done += portion) {
      const unsigned staged = min(portion, total - done);
      const Frame here = frame();
      __syncwarp();
      SPARSEC_PAIR_UNROLL
      for (unsigned row = 0; row < stage_length; row += warp_size) {
        const unsigned place = min(done + row + lane(), total - 1);
        const LocalIndex j = __shfl_sync(all_lanes, shift, lane_holding(place, end)) + place;
        stage_[row + lane()] = here.point<Real>(v_.sources.bodies[j]);
      }
      __syncwarp();
#pragma unroll 2
      for (unsigned j = first_source(); j < staged; j += teams_) {
        group_.meet(law, stage_[j], AllPairs{});
      }
    }
  }

  /// The teams' sums meet on the stage, where each lane then finds one particle's.
  __device__ void store_sums() {
    auto* const sums = reinterpret_cast<Pull<Real>*>(stage_);
    __syncwarp();
    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < per_thread; ++k) sums[lane() * per_thread + k] = group_.pulls[k];
    __syncwarp();
    for (unsigned i = lane(); i < count_; i += warp_size) {
      Pull<Real> sum = sums[i];
      for (unsigned team = 1; team < teams_; ++team) {
        const Pull<Real> more = sums[team * team_size_ * per_thread + i];
        sum = sum + more;
      }
      kernel_.finish(v_, leaf_, first_ + i, sum);
    }
    __syncwarp();
  }

  const NearField& kernel_;
  const NearField::Views& v_;
  LocalIndex leaf_;
  Point<Real>* stage_;
  LocalIndex first_;
  unsigned count_;
  unsigned team_size_;
  unsigned teams_;
  unsigned team_;
  unsigned first_target_;
  NearTargets<Math, per_thread> group_;
};

/// The leaves that single precision could not do.
struct Leftovers {
  unsigned* count;
  LocalIndex* leaves;
};

template <class Real, template <class> class LawOf>
__device__ bool sum_leaf(const NearField& kernel, const NearField::Views& v, LocalIndex leaf) {
  __shared__ Point<Real> stage[stage_length];
  const bool has_work = kernel.own_sources || v.lists.lists[leaf].near > 0;
  if (!has_work || v.targets.cells[leaf].bodies == 0) return true;
  return LeafSum<Real, LawOf>(kernel, v, leaf, stage).add_to_fields();
}

template <class Real, template <class> class LawOf>
__global__ void __launch_bounds__(warp_size, least_blocks<Real>)
    sum_leaves(const __grid_constant__ NearField kernel, const __grid_constant__ NearField::Views v,
               Leftovers leftovers) {
  const LocalIndex leaf = blockIdx.x;
  if (!sum_leaf<Real, LawOf>(kernel, v, leaf) && lane() == 0) {
    leftovers.leaves[atomicAdd(leftovers.count, 1)] = leaf;
  }
}

template <template <class> class LawOf>
__global__ void __launch_bounds__(warp_size)
    sum_leftovers(const __grid_constant__ NearField kernel,
                  const __grid_constant__ NearField::Views v, Leftovers leftovers) {
  for (unsigned k = blockIdx.x; k < *leftovers.count; k += gridDim.x) {
    sum_leaf<double, LawOf>(kernel, v, leftovers.leaves[k]);
  }
}

}  // namespace

void NearField::run(const Cuda& cuda, Views v) const {
  with_tree_law(settings.classes, [&]<template <class> class LawOf>() {
    if (settings.expansion.precision == Precision::float64) {
      sum_leaves<double, LawOf><<<leaves, warp_size, 0, cuda.stream>>>(*this, v, {});
      return;
    }
    const Leftovers leftovers{cuda.scratch->take<unsigned>(1).data(),
                              cuda.scratch->take<LocalIndex>(leaves).data()};
    cudaMemsetAsync(leftovers.count, 0, sizeof(unsigned), cuda.stream);
    sum_leaves<float, LawOf><<<leaves, warp_size, 0, cuda.stream>>>(*this, v, leftovers);
    const unsigned few =
        resident_blocks<sum_leftovers<LawOf>, warp_size>(cuda, std::size_t{leaves} * warp_size);
    sum_leftovers<LawOf><<<few, warp_size, 0, cuda.stream>>>(*this, v, leftovers);
  });
}

}  // namespace sparsec::kernels
