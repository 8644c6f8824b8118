// The tree.
//
// Particles are sorted by class of softening, then along a Hilbert curve. Halving space along that
// curve gives a binary tree of boxes. Plane k holds its largest boxes with at most leaf_size 4^k
// particles: the leaves are plane 0, the last plane is the root alone, and every plane covers all
// particles. The number of planes thus depends on the particles' count, not on their clustering.
//
// Cells are numbered plane by plane from the leaves up, and a cell's children are consecutive.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/sizes.hpp"
#include "kernels/gravity/body.hpp"

namespace sparsec::kernels {

/// Each plane's cells may hold this many times more particles than those of the plane below.
constexpr LocalIndex plane_growth = 4;

/// The distinct softening lengths in rising order. A class is a place in this list.
struct SofteningClasses {
  std::array<double, particle_types> lengths{};
  std::array<std::uint8_t, particle_types> of_type{};
  SofteningKernel kernel = SofteningKernel::plummer;
  bool several = false;

  static SofteningClasses of(const TypedLaw& law) {
    SofteningClasses classes{.lengths = law.softenings, .kernel = law.kernel};
    std::ranges::sort(classes.lengths);
    for (int type = 0; type < particle_types; ++type) {
      classes.of_type[type] =
          std::ranges::find(classes.lengths, law.softenings[type]) - classes.lengths.begin();
    }
    classes.several = classes.lengths.front() != classes.lengths.back();
    if (classes.lengths.back() == 0) classes.kernel = SofteningKernel::plummer;
    return classes;
  }
};

/// The least and the greatest class among some particles. In a leaf they are the same.
struct ClassRange {
  std::uint8_t least;
  std::uint8_t greatest;
};

SPARSEC_PORTABLE ClassRange joined(ClassRange a, ClassRange b) {
  return {std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
}

/// The classes of the pairs between two cells: a pair uses the larger softening.
SPARSEC_PORTABLE ClassRange paired(ClassRange a, ClassRange b) {
  return {std::max(a.least, b.least), std::max(a.greatest, b.greatest)};
}

struct Node {
  LocalIndex first;  ///< of a leaf's particles, or of another cell's children
  LocalIndex end;
  LocalIndex parent;
};

struct alignas(32) Sphere {
  Vec3 centre;
  double radius;
};

/// A cell as a source of gravity. One with a single child is a copy of that child.
struct alignas(32) Source {
  enum class Kind : std::uint8_t {
    leaf,
    branch,
    closed,  ///< another rank's cell, whose contents that rank found to be of no use here
  };

  Sphere sphere;  ///< about the centre of mass, holding all the mass
  double mass;
  float spread;  ///< the mass's root-mean-square distance from the centre, over the radius
  LocalIndex bodies;
  LocalIndex first;  ///< of a leaf's particles, or of a branch's children
  LocalIndex count;
  ClassRange classes;
  Kind kind;
};

/// A cell's particles whose fields are wanted.
struct alignas(32) Target {
  Sphere sphere;     ///< about the centre of their box
  double allowance;  ///< the error in acceleration / G that one interaction may make
  LocalIndex bodies;
  ClassRange classes;
  std::array<float, 3> half_widths;  ///< of the box, over the radius

  SPARSEC_PORTABLE Vec3 half_box() const {
    return sphere.radius * Vec3{half_widths[0], half_widths[1], half_widths[2]};
  }
};

/// The cells of one plane.
struct Plane {
  LocalIndex first;
  LocalIndex count;

  SPARSEC_PORTABLE bool has_leaves() const { return first == 0; }
};

SPARSEC_PORTABLE double squared_distance(Vec3 a, Vec3 b) { return dot(a - b, a - b); }

/// 1 / radius, or 0 for a point, all of whose offsets are 0 in any unit.
SPARSEC_PORTABLE double per_radius(const Sphere& sphere) {
  return sphere.radius > 0 ? 1 / sphere.radius : 0;
}

}  // namespace sparsec::kernels
