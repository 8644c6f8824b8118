// From particles to their order along the curve, and to the walls between cells.
#pragma once

#include "kernels/context.hpp"
#include "kernels/particles/motion.hpp"
#include "kernels/tree/box.hpp"
#include "kernels/tree/cells.hpp"
#include "kernels/tree/curve.hpp"

namespace sparsec::kernels {

struct Extent {
  Box box;  ///< meaningless while there are no particles
  double mass;
  GlobalIndex particles;
  GlobalIndex faults;
};

SPARSEC_PORTABLE Extent operator+(const Extent& a, const Extent& b) {
  const Box& first = a.particles > 0 ? a.box : b.box;
  return {joined(first, b.particles > 0 ? b.box : first), a.mass + b.mass,
          a.particles + b.particles, a.faults + b.faults};
}

/// Counts as faults an earlier one, and each position that is not finite.
struct MeasureExtent {
  static constexpr const char* name = "measure extent";

  struct Views {
    In<Body> bodies;
    In<Fault> fault;
    Out<Extent> extent;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct MakeKeys {
  static constexpr const char* name = "make keys";
  Grid grid;
  SofteningClasses classes;

  struct Views {
    In<Body> bodies;
    In<Label> labels;
    Out<std::uint64_t> keys;
    Out<LocalIndex> order;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The height of the wall before a particle is the number of planes in which a cell starts there.
/// A crowd is a run of equal keys that is too long for a leaf. It is cut by count, which is right
/// only if its particles coincide; `unresolved` is above zero if some do not.
struct FindWalls {
  static constexpr const char* name = "find walls";
  LocalIndex leaf_size;
  int planes;

  struct Views {
    In<std::uint64_t> keys;  ///< sorted
    In<LocalIndex> order;
    In<Body> bodies;
    Out<std::uint8_t> heights;
    Out<LocalIndex> unresolved;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct FlagCrowds {
  static constexpr const char* name = "flag crowds";
  LocalIndex leaf_size;

  struct Views {
    In<std::uint64_t> keys;
    Out<LocalIndex> members;
    Out<LocalIndex> leaders;  ///< the first member of each crowd
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Gives each member a key of its crowd's number and `levels` further levels of the curve.
struct KeyCrowds {
  static constexpr const char* name = "key crowds";
  Grid grid;
  int depth;
  int levels;

  struct Views {
    In<LocalIndex> places;  ///< of the members, in the arrays below
    In<LocalIndex> leaders;
    In<LocalIndex> leaders_before;
    In<LocalIndex> order;
    In<Body> bodies;
    Out<std::uint64_t> inner_keys;
    Out<LocalIndex> inner_order;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Puts the members' new order, and the walls within each crowd, back among all particles.
struct MergeCrowds {
  static constexpr const char* name = "merge crowds";

  struct Views {
    In<LocalIndex> places;
    In<LocalIndex> leaders;
    In<LocalIndex> inner_order;
    In<std::uint8_t> inner_heights;
    Out<LocalIndex> order;
    Out<std::uint8_t> heights;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
