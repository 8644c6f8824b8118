// Gravity between neighbouring leaves, pair by pair.
#pragma once

#include <algorithm>

#include "kernels/tree/expansion.hpp"
#include "kernels/tree/traverse.hpp"

namespace sparsec::kernels {

/// No leaf may hold more: a warp takes a leaf, with four particles per thread.
constexpr LocalIndex largest_leaf = 128;

/// Adds the particles on each leaf's near list to its particles' fields.
///
/// Pairs are computed on offsets from the leaf's centre. A leaf in which single precision cannot
/// tell a close pair apart well enough, such as one with a hard binary, is done again in double.
struct NearField {
  static constexpr const char* name = "near field";
  FieldSettings settings;
  LocalIndex leaves;
  bool own_sources;
  /// The least separation that single precision may handle, over the leaf's radius.
  double resolution;

  struct Views {
    TargetsView targets;
    SourcesView sources;
    ListsView lists;
    Out<Field> fields;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;

  /// Whether pairs with this softening and this least r^2 + floor need double precision.
  SPARSEC_PORTABLE bool too_close(const Target& leaf, double softening, double least_square) const {
    constexpr double overflow = 0x1p-40;  // of 1 / r^3
    const double limit = std::max(resolution * settings.per_length * leaf.sphere.radius, overflow);
    return softening < limit && least_square < limit * limit;
  }

  /// Adds a particle's sum to its field. If the leaf's own pairs went into an expansion, that
  /// included each particle's pair with itself, whose potential is taken out here.
  template <class Real>
  SPARSEC_PORTABLE void finish(const Views& v, std::size_t leaf, LocalIndex i,
                               const Pull<Real>& pull) const {
    if (v.targets.labels[i].dormant) return;
    Field field = v.fields[i] + settings.field(pull);
    if (own_sources && !v.lists.lists[leaf].meets_itself && v.targets.bodies[i].mass > 0) {
      field.potential += settings.gravitational_constant * v.targets.bodies[i].mass /
                         settings.classes.lengths[v.targets.cells[leaf].classes.least];
    }
    v.fields[i] = field;
  }
};

}  // namespace sparsec::kernels
