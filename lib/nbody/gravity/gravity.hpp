#pragma once

#include "nbody/particles.hpp"

namespace sparsec {

/// Potentials cost about a tenth more, so they are computed only when something needs them.
enum class Potentials { skip, compute };

class Gravity {
 public:
  virtual ~Gravity() = default;

  /// Sets the particles' fields for their present positions. The accelerations have the same bits
  /// with and without potentials.
  virtual void accelerate(Particles& particles, Potentials potentials) = 0;
};

}  // namespace sparsec
