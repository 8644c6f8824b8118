// Expansions on the CPU, compiled once per instruction set. A lane holds one source of a cell, or
// one particle of a leaf.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tree/far_field_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/tree/far_field.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/gravity/simd_math-inl.hpp"
// These come second, since they need its macros.
#include "kernels/tree/expansion-inl.hpp"

/// One number per lane, on its way into a vector.
template <class Real>
struct Lanes {
  using Math = SimdMath<Real>;
  alignas(typename Math::Vector) Real values[Math::lanes];

  HWY_INLINE auto load() const { return hn::Load(typename Math::Tag(), values); }
  HWY_INLINE void store(typename Math::Vector v) { hn::Store(v, typename Math::Tag(), values); }
};

/// Turns one row of numbers per lane into one vector per column, four columns at a time.
template <class Real, std::size_t Length>
class Transposer {
 public:
  using Math = SimdMath<Real>;

  HWY_INLINE void set(std::size_t lane, const Real (&row)[Length]) {
#pragma GCC unroll 32
    for (std::size_t q = 0; q < quads; ++q) {
      std::memcpy(quads_[q][lane], row + 4 * q,
                  std::min<std::size_t>(4, Length - 4 * q) * sizeof(Real));
    }
  }

  HWY_INLINE void load(typename Math::Vector (&columns)[Length]) const {
#pragma GCC unroll 32
    for (std::size_t q = 0; q < quads; ++q) {
      typename Math::Vector four[4];
      hn::LoadInterleaved4(typename Math::Tag(), quads_[q][0], four[0], four[1], four[2], four[3]);
#pragma GCC unroll 32
      for (std::size_t k = 0; k < 4; ++k) {
        if (4 * q + k < Length) columns[4 * q + k] = four[k];
      }
    }
  }

 private:
  static constexpr std::size_t quads = divide_up<std::size_t>(Length, 4);
  alignas(typename Math::Vector) Real quads_[quads][Math::lanes][4] = {};
};

template <class Real>
struct Bearings : Bearing<Lanes<Real>> {
  HWY_INLINE void set(std::size_t lane, const Bearing<Real>& one) {
    this->x.values[lane] = one.x;
    this->y.values[lane] = one.y;
    this->z.values[lane] = one.z;
    this->source_radius.values[lane] = one.source_radius;
    this->softening.values[lane] = one.softening;
  }
  HWY_INLINE Bearing<typename SimdMath<Real>::Vector> load() const {
    return {this->x.load(), this->y.load(), this->z.load(), this->source_radius.load(),
            this->softening.load()};
  }
};

template <class Real, int P>
HWY_FLATTEN void far_field_of(const FarField& kernel, const FarField::Views& v, std::size_t cell) {
  using Math = SimdMath<Real>;
  using V = typename Math::Vector;
  using Row = Moments<Real, P>;
  const Target& target = v.targets[cell];
  const In<LocalIndex> list = v.lists.far(v.lists.lists[cell]);
  const V radius = Math::splat(kernel.settings.per_length * target.sphere.radius);

  Local<V, P> local;
  for (V& value : local.values) value = Math::splat(0);
  Transposer<Real, Row::count> rows;
  for (std::size_t first = 0; first < list.size(); first += Math::lanes) {
    Bearings<Real> bearings;
    for (std::size_t lane = 0; lane < Math::lanes; ++lane) {
      // Spare lanes repeat the last source, without its mass.
      const LocalIndex source = list[std::min(first + lane, list.size() - 1)];
      bearings.set(lane, bearing_of<Real>(kernel.settings, v.sources.cells[source],
                                          target.sphere.centre, target.classes));
      rows.set(lane, rows_of<Row>(v.sources.moments)[source].values);
    }
    Moments<V, P> moments;
    rows.load(moments.values);
    const auto is_used =
        hn::FirstN(typename Math::Tag(), std::min(Math::lanes, list.size() - first));
    moments.values[0] = hn::IfThenElseZero(is_used, moments.values[0]);
    add_source<Math>(local, radius, kernel.settings.classes.kernel, bearings.load(), moments);
  }

  auto& stored = rows_of<Local<Real, P>>(v.locals)[cell].values;
  for (int n = 0; n < Local<Real, P>::count; ++n) {
    stored[n] = (kernel.adds ? stored[n] : 0) + Math::sum(local.values[n]);
  }
}

/// Up to a vector's worth of a leaf's particles.
template <class Real>
struct Batch {
  const TargetsView* targets;
  LocalIndex first;
  LocalIndex end;

  /// Spare lanes repeat the last particle.
  Vec3 position(std::size_t lane) const {
    return targets->bodies[std::min<std::size_t>(first + lane, end - 1)].position;
  }

  template <class V>
  HWY_INLINE void add_to(Out<Field> fields, const FieldSettings& settings,
                         const Pull<V>& pulls) const {
    Pull<Lanes<Real>> spread;
    spread.x.store(pulls.x);
    spread.y.store(pulls.y);
    spread.z.store(pulls.z);
    spread.depth.store(pulls.depth);
    for (LocalIndex i = first, lane = 0; i < end && lane < SimdMath<Real>::lanes; ++i, ++lane) {
      if (targets->labels[i].dormant) continue;
      fields[i] =
          fields[i] + settings.field(Pull<Real>{spread.x.values[lane], spread.y.values[lane],
                                                spread.z.values[lane], spread.depth.values[lane]});
    }
  }
};

template <class Real, int P>
HWY_FLATTEN void point_field_of(const PointField& kernel, const PointField::Views& v,
                                std::size_t leaf) {
  using Math = SimdMath<Real>;
  using V = typename Math::Vector;
  const In<LocalIndex> list = v.lists.points(v.lists.lists[leaf]);
  const Node node = v.targets.nodes[leaf];
  for (LocalIndex first = node.first; first < node.end && !list.empty(); first += Math::lanes) {
    const Batch<Real> batch{&v.targets, first, node.end};
    Local<V, 1> local;
    for (V& value : local.values) value = Math::splat(0);
    for (const LocalIndex source : list) {
      Bearings<Real> bearings;
      for (std::size_t lane = 0; lane < Math::lanes; ++lane) {
        bearings.set(lane, bearing_of<Real>(kernel.settings, v.sources.cells[source],
                                            batch.position(lane), v.targets.cells[leaf].classes));
      }
      const auto& row = rows_of<Moments<Real, P>>(v.sources.moments)[source];
      Moments<V, P> moments;
      for (int n = 0; n < row.count; ++n) moments.values[n] = Math::splat(row.values[n]);
      add_source<Math>(local, Math::splat(0), kernel.settings.classes.kernel, bearings.load(),
                       moments);
    }
    batch.add_to(v.fields, kernel.settings, pull_at_centre(local));
  }
}

template <class Real, int P>
HWY_FLATTEN void local_field_of(const LocalField& kernel, const LocalField::Views& v,
                                std::size_t leaf) {
  using Math = SimdMath<Real>;
  using V = typename Math::Vector;
  if (v.targets.cells[leaf].bodies == 0) return;
  const Node node = v.targets.nodes[leaf];
  const Sphere sphere = v.targets.cells[leaf].sphere;
  const double per_length = per_radius(sphere);
  const auto& at_centre = rows_of<Local<Real, P>>(v.locals)[leaf];
  for (LocalIndex first = node.first; first < node.end; first += Math::lanes) {
    const Batch<Real> batch{&v.targets, first, node.end};
    Point<Lanes<Real>> steps;
    for (std::size_t lane = 0; lane < Math::lanes; ++lane) {
      const Vec3 step = per_length * (batch.position(lane) - sphere.centre);
      steps.x.values[lane] = static_cast<Real>(step.x);
      steps.y.values[lane] = static_cast<Real>(step.y);
      steps.z.values[lane] = static_cast<Real>(step.z);
    }
    Local<V, P> local;
    terms_rising<0, Local<V, P>::count>([&]<class N>(N /*term*/) {
      local.values[N::index] = Math::splat(at_centre.values[N::index]);
    });
    shift_local<Math>(local, Math::splat(kernel.settings.per_length * sphere.radius),
                      {steps.x.load(), steps.y.load(), steps.z.load(), Math::splat(0)});
    batch.add_to(v.fields, kernel.settings, pull_at_centre(local));
  }
}

void far_field(const FarField& kernel, const FarField::Views& v, Share cells) {
  kernel.settings.expansion.visit([&]<class Real, int P>() {
    for (const std::size_t cell : cells) far_field_of<Real, P>(kernel, v, cell);
  });
}

void point_field(const PointField& kernel, const PointField::Views& v, Share leaves) {
  kernel.settings.expansion.visit([&]<class Real, int P>() {
    for (const std::size_t leaf : leaves) point_field_of<Real, P>(kernel, v, leaf);
  });
}

void local_field(const LocalField& kernel, const LocalField::Views& v, Share leaves) {
  kernel.settings.expansion.visit([&]<class Real, int P>() {
    for (const std::size_t leaf : leaves) local_field_of<Real, P>(kernel, v, leaf);
  });
}

}  // namespace
}  // namespace sparsec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsec::kernels {

HWY_EXPORT(far_field);
HWY_EXPORT(point_field);
HWY_EXPORT(local_field);

void FarField::run(const Cpu& cpu, Views v) const {
  for_each_uneven(cpu, v.targets.size(),
                  [&](Share cells) { HWY_DYNAMIC_DISPATCH(far_field)(*this, v, cells); });
}

void PointField::run(const Cpu& cpu, Views v) const {
  for_each_uneven(cpu, leaves,
                  [&](Share some) { HWY_DYNAMIC_DISPATCH(point_field)(*this, v, some); });
}

void LocalField::run(const Cpu& cpu, Views v) const {
  for_each_uneven(cpu, leaves,
                  [&](Share some) { HWY_DYNAMIC_DISPATCH(local_field)(*this, v, some); });
}

}  // namespace sparsec::kernels
#endif
