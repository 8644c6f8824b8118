#pragma once

#include "nbody/particles.hpp"

namespace sparsec {

/// Potentials cost about a tenth more, so they are computed only when something needs them.
enum class Potentials { skip, compute };

class Gravity {
 public:
  virtual ~Gravity() = default;

  /// Sets the particles' fields for their present positions; those of dormant particles may be left
  /// as they are. The accelerations have the same bits with and without potentials.
  virtual void accelerate(Particles& particles, Potentials potentials) = 0;

  /// The same, with potentials, for a copy of the particles. It has no effect on later calls.
  virtual void accelerate_aside(Particles& copy) { accelerate(copy, Potentials::compute); }

  /// Whether the fields of the last call have potentials even if it skipped them, and could not be
  /// computed again from the positions alone.
  virtual bool holds_fields() const { return false; }

  /// Lists what steers later calls.
  virtual void fields(Archive& /*archive*/, Particles& /*particles*/) {}
};

}  // namespace sparsec
