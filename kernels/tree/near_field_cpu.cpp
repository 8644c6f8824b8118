// The near field on the CPU, compiled once per instruction set. The neighbours' particles are laid
// end to end, so that they fill the lanes however small their leaves are.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tree/near_field_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/tree/near_field.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/gravity/simd_math-inl.hpp"
// The laws come second, since they need its macros.
#include "kernels/gravity/pair-inl.hpp"
// And these need the laws.
#include "kernels/tree/near-inl.hpp"

/// Targets that meet each vector of sources together: as many as the registers hold.
constexpr int group_size = HWY_TARGET == HWY_AVX2 ? 2 : 3;

/// Sources at a time; they stay in the first-level cache.
constexpr std::size_t stage_length = 1024;

/// The lanes whose source is not target k, when lane 0 is `lead` places after target 0.
template <class Math>
struct OtherSources {
  double lead;

  HWY_INLINE typename Math::Mask operator()(int k) const {
    return hn::Not(Math::splat(k - lead) == hn::Iota(typename Math::Tag(), 0));
  }
};

template <class Real, template <class> class LawOf>
class LeafSum {
 public:
  LeafSum(const NearField& kernel, const NearField::Views& v, std::size_t leaf)
      : kernel_(&kernel),
        views_(&v),
        leaf_(leaf),
        bodies_(v.targets.bodies_of(leaf)),
        frame_(kernel.settings.frame_at(v.targets.cells[leaf].sphere.centre)) {
    for (std::size_t i = 0; i < round_up<std::size_t>(bodies_.size(), group_size); ++i) {
      // Spare targets lie far away, on the other side from spare sources.
      targets_[i] = frame_.point<Real>(bodies_, i);
      if (i >= bodies_.size()) targets_[i].x = -targets_[i].x;
      pulls_[i] = {};
    }
  }

  /// Returns false, and leaves the fields as they are, if the precision is too low.
  bool add_to_fields() {
    const Target& target = views_->targets.cells[leaf_];
    for (int softening = target.classes.least; softening < particle_types;) {
      const double length = kernel_->settings.softening(softening);
      least_square_ = HUGE_VAL;
      softening = sum_class(softening);
      if (Math::is_float && kernel_->too_close(target, length, least_square_)) return false;
    }
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      kernel_->finish(*views_, leaf_, views_->targets.nodes[leaf_].first + i, pulls_[i]);
    }
    return true;
  }

 private:
  using Math = SimdMath<Real>;
  using Law = LawOf<Math>;

  /// Sums the pairs that have one class of softening, and returns the next class that any has.
  int sum_class(int softening) {
    const Law law(kernel_->settings.softening(softening));
    const ClassRange own = views_->targets.cells[leaf_].classes;
    const Lists& lists = views_->lists.lists[leaf_];
    if (lists.meets_itself && softening == own.least) {
      stage(bodies_);
      own_sources_ = staged_;
    }
    int next = particle_types;
    for (const LocalIndex index : views_->lists.near(lists)) {
      const Source& source = views_->sources.cells[index];
      const int wanted = paired(source.classes, own).least;
      if (wanted > softening) next = std::min(next, wanted);
      if (wanted != softening) continue;
      if (staged_ + source.count > stage_length) sum_staged(law);
      stage(views_->sources.bodies.subspan(source.first, source.count));
    }
    sum_staged(law);
    return next;
  }

  HWY_INLINE void stage(In<Body> bodies) {
    const Frame frame = frame_;
    Real* HWY_RESTRICT x = sources_.x + staged_;
    Real* HWY_RESTRICT y = sources_.y + staged_;
    Real* HWY_RESTRICT z = sources_.z + staged_;
    Real* HWY_RESTRICT mass = sources_.mass + staged_;
    for (std::size_t j = 0; j < bodies.size(); ++j) {
      const Point<Real> point = frame.point<Real>(bodies, j);
      x[j] = point.x;
      y[j] = point.y;
      z[j] = point.z;
      mass[j] = point.mass;
    }
    staged_ += bodies.size();
  }

  HWY_INLINE Point<typename Math::Vector> staged_at(std::size_t j) const {
    const typename Math::Tag tag;
    return {hn::Load(tag, sources_.x + j), hn::Load(tag, sources_.y + j),
            hn::Load(tag, sources_.z + j), hn::Load(tag, sources_.mass + j)};
  }

  HWY_NOINLINE void sum_staged(const Law& law) {
    const Point<Real> nothing = frame_.point<Real>({}, 0);
    for (; staged_ % Math::lanes != 0; ++staged_) {
      sources_.x[staged_] = sources_.y[staged_] = sources_.z[staged_] = nothing.x;
      sources_.mass[staged_] = 0;
    }
    NearTargets<Math, group_size> group;
    group.nearest = Math::splat(HUGE_VAL);
    for (std::size_t first = 0; first < bodies_.size(); first += group_size) {
      const auto zero = Math::splat(0);
      SPARSEC_PAIR_UNROLL
      for (int k = 0; k < group_size; ++k) {
        const Point<Real>& point = targets_[first + k];
        group.points[k] = {Math::splat(point.x), Math::splat(point.y), Math::splat(point.z), zero};
        group.pulls[k] = {zero, zero, zero, zero};
      }
      std::size_t j = 0;
      for (; j < own_sources_; j += Math::lanes) {
        const double lead = static_cast<double>(j) - static_cast<double>(first);
        group.meet(law, staged_at(j), OtherSources<Math>{lead});
      }
      for (; j < staged_; j += Math::lanes) group.meet(law, staged_at(j), AllPairs{});
      SPARSEC_PAIR_UNROLL
      for (int k = 0; k < group_size; ++k) {
        Pull<Real>& pull = pulls_[first + k];
        pull = {pull.x + Math::sum(group.pulls[k].x), pull.y + Math::sum(group.pulls[k].y),
                pull.z + Math::sum(group.pulls[k].z), pull.depth + Math::sum(group.pulls[k].depth)};
      }
    }
    const Real least = hn::GetLane(hn::MinOfLanes(typename Math::Tag(), group.nearest));
    least_square_ = std::min<double>(least_square_, least);
    staged_ = own_sources_ = 0;
  }

  alignas(64) Point<Real[stage_length]> sources_;
  Point<Real> targets_[largest_leaf + group_size];
  Pull<Real> pulls_[largest_leaf + group_size];
  const NearField* kernel_;
  const NearField::Views* views_;
  std::size_t leaf_;
  In<Body> bodies_;
  Frame frame_;
  std::size_t staged_ = 0;
  std::size_t own_sources_ = 0;  ///< the first ones staged, which are the targets themselves
  double least_square_ = HUGE_VAL;
};

template <template <class> class LawOf>
void sum_leaf(const NearField& kernel, const NearField::Views& v, std::size_t leaf) {
  const bool has_work = kernel.own_sources || v.lists.lists[leaf].near > 0;
  if (!has_work || v.targets.cells[leaf].bodies == 0) return;
  if (kernel.settings.expansion.precision == Precision::float32 &&
      LeafSum<float, LawOf>(kernel, v, leaf).add_to_fields()) {
    return;
  }
  LeafSum<double, LawOf>(kernel, v, leaf).add_to_fields();
}

void near_field(const NearField& kernel, const NearField::Views& v, Share leaves) {
  with_tree_law(kernel.settings.classes, [&]<template <class> class LawOf>() {
    for (const std::size_t leaf : leaves) sum_leaf<LawOf>(kernel, v, leaf);
  });
}

}  // namespace
}  // namespace sparsec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsec::kernels {

HWY_EXPORT(near_field);

void NearField::run(const Cpu& cpu, Views v) const {
  for_each_uneven(cpu, leaves,
                  [&](Share some) { HWY_DYNAMIC_DISPATCH(near_field)(*this, v, some); });
}

}  // namespace sparsec::kernels
#endif
