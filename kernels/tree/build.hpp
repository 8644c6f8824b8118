// From the walls between sorted particles to cells, their shapes and their masses.
#pragma once

#include "kernels/context.hpp"
#include "kernels/gravity/error_scale.hpp"
#include "kernels/tree/cells.hpp"

namespace sparsec::kernels {

/// Flags the particles at which a leaf starts.
struct FlagLeaves {
  static constexpr const char* name = "flag leaves";

  struct Views {
    In<std::uint8_t> heights;
    Out<LocalIndex> flags;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Flags, in a table [plane][leaf], the leaves at which a cell starts. The flags' running count is
/// then the cells' numbering.
struct FlagCells {
  static constexpr const char* name = "flag cells";

  struct Views {
    In<std::uint8_t> heights;
    In<LocalIndex> leaf_starts;
    Out<LocalIndex> flags;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct FindPlanes {
  static constexpr const char* name = "find planes";

  struct Views {
    In<LocalIndex> numbers;  ///< [plane][leaf]
    Out<Plane> planes;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct LinkNodes {
  static constexpr const char* name = "link nodes";
  LocalIndex particles;

  struct Views {
    In<LocalIndex> leaf_starts;
    In<LocalIndex> flags;
    In<LocalIndex> numbers;
    In<Plane> planes;
    Out<Node> nodes;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Takes the leaves' allowances from their particles' last fields, and zeroes the wanted ones.
struct DescribeLeaves {
  static constexpr const char* name = "describe leaves";
  LocalIndex leaves;
  SofteningClasses classes;
  double gravitational_constant;
  ErrorScale scale;
  /// The error of one interaction, over the acceleration. If infinite, the fields are not used.
  double tolerance;

  struct Views {
    In<Node> nodes;
    In<Body> bodies;
    In<Label> labels;
    Out<Field> fields;
    Out<Source> sources;
    Out<Target> targets;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Describes a plane's cells from their children.
struct DescribeBranches {
  static constexpr const char* name = "describe branches";
  Plane plane;

  struct Views {
    In<Node> nodes;
    Out<Source> sources;
    Out<Target> targets;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
