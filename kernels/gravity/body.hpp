#pragma once

#include "core/vec3.hpp"

namespace sparsec {

/// All that gravity needs to know of a particle.
struct alignas(32) Body {
  Vec3 position;
  double mass;
};

/// Gravity at a particle, per unit of its mass.
struct alignas(32) Field {
  Vec3 acceleration;
  double potential;
};

SPARSEC_PORTABLE Field operator+(const Field& a, const Field& b) {
  return {a.acceleration + b.acceleration, a.potential + b.potential};
}

/// The acceleration due to a mass m at offset d, where r = |d| and eps is the softening length.
enum class SofteningKernel {
  plummer,   ///< G m d / (r^2 + eps^2)^1.5
  spline,    ///< that of a cubic-spline ball of radius 2.8 eps; Newtonian outside it
  additive,  ///< G m d / (r + eps)^3
};

struct ForceLaw {
  double gravitational_constant = 1;
  double softening = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
};

}  // namespace sparsec
