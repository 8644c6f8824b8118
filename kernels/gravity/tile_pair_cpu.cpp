// The pairs between two tiles of bodies, compiled once per instruction set.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gravity/tile_pair_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "core/sizes.hpp"
#include "kernels/gravity/direct.hpp"
#include "kernels/gravity/frame.hpp"
#include "kernels/gravity/tile_pair.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/gravity/simd_math-inl.hpp"
// The laws come second, since they need its macros.
#include "kernels/gravity/pair-inl.hpp"

/// Targets that meet each vector of sources together: as many as the registers hold.
constexpr int group_size = HWY_TARGET == HWY_AVX2 ? 2 : 4;

/// A tile of sources and their sums, with one body per lane.
template <class Math>
class SourceTile {
 public:
  using V = typename Math::Vector;
  using Real = typename Math::Real;
  static constexpr std::size_t lanes = Math::lanes;

  SourceTile(In<Body> bodies, const Frame& frame) : vectors(divide_up(bodies.size(), lanes)) {
    const typename Math::Tag tag;
    for (std::size_t j = 0; j < vectors; ++j) {
      Point<Real[lanes]> spread;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const auto point = frame.point<Real>(bodies, j * lanes + lane);
        spread.x[lane] = point.x;
        spread.y[lane] = point.y;
        spread.z[lane] = point.z;
        spread.mass[lane] = point.mass;
      }
      points[j] = {hn::LoadU(tag, spread.x), hn::LoadU(tag, spread.y), hn::LoadU(tag, spread.z),
                   hn::LoadU(tag, spread.mass)};
      pulls[j] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    }
  }

  void add_to(Out<Field> fields, const Frame& frame, const ForceLaw& law) const {
    const typename Math::Tag tag;
    for (std::size_t j = 0; j < vectors; ++j) {
      Pull<Real[lanes]> spread;
      hn::StoreU(pulls[j].x, tag, spread.x);
      hn::StoreU(pulls[j].y, tag, spread.y);
      hn::StoreU(pulls[j].z, tag, spread.z);
      hn::StoreU(pulls[j].depth, tag, spread.depth);
      for (std::size_t lane = 0; lane < std::min(lanes, fields.size() - j * lanes); ++lane) {
        const Pull<Real> pull{spread.x[lane], spread.y[lane], spread.z[lane], spread.depth[lane]};
        fields[j * lanes + lane] = fields[j * lanes + lane] + frame.field(pull, law);
      }
    }
  }

  std::size_t vectors;
  Point<V> points[longest_tile / lanes];
  Pull<V> pulls[longest_tile / lanes];
};

/// The lanes whose source comes after target k, when lane 0 is `lead` places after target 0.
template <class Math>
struct LaterSources {
  double lead;

  HWY_INLINE typename Math::Mask operator()(int k) const {
    return Math::splat(k - lead) < hn::Iota(typename Math::Tag(), 0);
  }
};

template <class Real, template <class> class LawOf, bool WithPotential>
void sum_tile_pair(const TilePair& pair) {
  using Math = SimdMath<Real>;
  constexpr std::size_t lanes = Math::lanes;
  const Frame frame = pair.frame;
  const LawOf<Math> law(pair.law.softening * frame.per_length);
  const bool one_tile = pair.targets.bodies.data() == pair.sources.bodies.data();
  SourceTile<Math> sources(pair.sources.bodies, frame);

  for (std::size_t first = 0; first < pair.targets.bodies.size(); first += group_size) {
    Targets<Math, LawOf<Math>, group_size, WithPotential> targets;
    const auto zero = Math::splat(0);
    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < group_size; ++k) {
      const auto point = frame.point<Real>(pair.targets.bodies, first + k);
      targets.points[k] = {Math::splat(point.x), Math::splat(point.y), Math::splat(point.z),
                           Math::splat(point.mass)};
      targets.pulls[k] = {zero, zero, zero, zero};
    }

    std::size_t j = one_tile ? first / lanes : 0;
    for (; one_tile && j < sources.vectors && j * lanes < first + group_size; ++j) {
      const double lead = static_cast<double>(j * lanes) - static_cast<double>(first);
      targets.meet(law, sources.points[j], sources.pulls[j], LaterSources<Math>{lead});
    }
    for (; j < sources.vectors; ++j) {
      auto pull = sources.pulls[j];
      targets.meet(law, sources.points[j], pull, AllPairs{});
      sources.pulls[j] = pull;
    }

    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < group_size; ++k) {
      if (first + k >= pair.targets.fields.size()) continue;
      const auto& sums = targets.pulls[k];
      const Pull<Real> pull{Math::sum(sums.x), Math::sum(sums.y), Math::sum(sums.z),
                            WithPotential ? Math::sum(sums.depth) : 0};
      Field& field = pair.targets.fields[first + k];
      field = field + frame.field(pull, pair.law);
    }
  }
  sources.add_to(pair.sources.fields, frame, pair.law);
}

TilePairFunction tile_pair_function(const PairSettings& settings) {
  TilePairFunction chosen = nullptr;
  with_law(settings.law, [&]<template <class> class LawOf>() {
    if (settings.precision == Precision::float32) {
      chosen = settings.with_potential ? sum_tile_pair<float, LawOf, true>
                                       : sum_tile_pair<float, LawOf, false>;
    } else {
      chosen = settings.with_potential ? sum_tile_pair<double, LawOf, true>
                                       : sum_tile_pair<double, LawOf, false>;
    }
  });
  return chosen;
}

}  // namespace
}  // namespace sparsec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsec::kernels {

HWY_EXPORT(tile_pair_function);

TilePairFunction best_tile_pair_function(const PairSettings& settings) {
  return HWY_DYNAMIC_DISPATCH(tile_pair_function)(settings);
}

}  // namespace sparsec::kernels
#endif
