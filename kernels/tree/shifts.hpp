// Expansions on their way up and down the tree.
#pragma once

#include "kernels/tree/expansion.hpp"

namespace sparsec::kernels {

/// A plane's moments: the leaves' from their particles, and the others' from their children.
struct SumMoments {
  static constexpr const char* name = "sum moments";
  FieldSettings settings;
  Plane plane;

  struct Views {
    In<Node> nodes;
    In<Source> cells;
    In<Body> bodies;
    Out<Packed> moments;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Adds to each local expansion of a plane that of its parent.
struct InheritLocals {
  static constexpr const char* name = "inherit locals";
  FieldSettings settings;
  Plane plane;

  struct Views {
    In<Node> nodes;
    In<Target> cells;
    Out<Packed> locals;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
