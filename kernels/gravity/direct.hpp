// Direct summation. Each pair is computed once and acts on both of its bodies, and every sum runs
// in a fixed order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "core/scalar.hpp"
#include "kernels/context.hpp"
#include "kernels/gravity/body.hpp"

namespace sparsec::kernels {

struct PairSettings {
  ForceLaw law;
  Precision precision = Precision::float64;
  /// About the greatest mass. Single precision works in this unit, to stay within its range.
  double mass_unit = 1;
  /// If false, potentials are left as they are. The accelerations have the same bits either way.
  bool with_potential = false;
};

/// Some bodies, and the fields that are added to.
struct BodySet {
  In<Body> bodies;
  Out<Field> fields;
};

/// As much of the given range as lies within the set.
inline BodySet part_of(BodySet set, std::size_t first, std::size_t length) {
  first = std::min(first, set.bodies.size());
  length = std::min(length, set.bodies.size() - first);
  return {set.bodies.subspan(first, length), set.fields.subspan(first, length)};
}

/// Adds the gravity of every pair with one body in each set. If the sets are the same array, that
/// is every pair within it.
void sum_pairs(const Cpu& cpu, const PairSettings& settings, BodySet targets, BodySet sources);
void sum_pairs(const Cuda& cuda, const PairSettings& settings, BodySet targets, BodySet sources);
void sum_pairs(const OpenCl& device, const PairSettings& settings, BodySet targets,
               BodySet sources);

/// Consecutive bodies of a set; all of them by default.
struct Run {
  std::size_t first = 0;
  std::size_t end = std::numeric_limits<std::size_t>::max();

  bool empty() const { return end <= first; }
};

inline BodySet part_of(BodySet set, Run run) {
  return part_of(set, run.first, run.empty() ? 0 : run.end - run.first);
}

/// The pairs between two runs of a set, which are the same or do not overlap.
struct PairsWithin {
  static constexpr const char* name = "pairs within";
  PairSettings settings;
  Run targets;
  Run sources;

  using Views = BodySet;
  template <class Context>
  void run(const Context& context, Views set) const {
    sum_pairs(context, settings, part_of(set, targets), part_of(set, sources));
  }
};

/// The pairs between a run of a rank's bodies and a run of its visitors.
struct PairsBetween {
  static constexpr const char* name = "pairs between";
  PairSettings settings;
  Run own;
  Run visitors;

  struct Views {
    In<Body> own;
    Out<Field> own_fields;
    In<Body> visitors;
    Out<Field> visitor_fields;
  };
  template <class Context>
  void run(const Context& context, Views v) const {
    sum_pairs(context, settings, part_of({v.own, v.own_fields}, own),
              part_of({v.visitors, v.visitor_fields}, visitors));
  }
};

}  // namespace sparsec::kernels
