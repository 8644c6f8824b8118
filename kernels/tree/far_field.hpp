// Gravity through expansions. Every target sums its own list, in the list's order.
#pragma once

#include "kernels/tree/expansion.hpp"
#include "kernels/tree/traverse.hpp"

namespace sparsec::kernels {

/// Turns the moments on every cell's far list into its local expansion.
struct FarField {
  static constexpr const char* name = "far field";
  FieldSettings settings;
  bool adds;  ///< to the expansions, which are otherwise replaced

  struct Views {
    In<Target> targets;
    SourcesView sources;
    ListsView lists;
    Out<Packed> locals;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

/// Adds the moments on each leaf's list of points to its particles' fields.
struct PointField {
  static constexpr const char* name = "point field";
  FieldSettings settings;
  LocalIndex leaves;

  struct Views {
    TargetsView targets;
    SourcesView sources;
    ListsView lists;
    Out<Field> fields;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

/// Adds each leaf's local expansion to its particles' fields.
struct LocalField {
  static constexpr const char* name = "local field";
  FieldSettings settings;
  LocalIndex leaves;

  struct Views {
    TargetsView targets;
    In<Packed> locals;
    Out<Field> fields;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

/// The bearing of a point in a target from a source.
template <class Real>
SPARSEC_PORTABLE Bearing<Real> bearing_of(const FieldSettings& settings, const Source& source,
                                          Vec3 point, ClassRange target_classes) {
  const Sphere sphere = source.sphere;
  const Vec3 d = settings.per_length * (point - sphere.centre);
  const double softening = settings.classes.several
                               ? settings.softening(paired(source.classes, target_classes).least)
                               : settings.softening(0);
  return {static_cast<Real>(d.x), static_cast<Real>(d.y), static_cast<Real>(d.z),
          static_cast<Real>(settings.per_length * sphere.radius), static_cast<Real>(softening)};
}

}  // namespace sparsec::kernels
