#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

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

/// GADGET's files have this many types of particle.
constexpr int particle_types = 6;

/// The small facts that travel with a particle.
struct alignas(4) Label {
  std::uint8_t type;
  bool dormant : 1;        ///< it pulls on the others, but its own field is not wanted
  std::uint8_t level : 7;  ///< its own step is the run's, halved this many times
  std::uint16_t work;      ///< what its last force cost, by which the tree balances the ranks
};

/// The acceleration due to a mass m at offset d, where r = |d| and eps is the softening length.
enum class SofteningKernel {
  plummer,   ///< G m d / (r^2 + eps^2)^1.5
  spline,    ///< that of a cubic-spline ball of radius 2.8 eps; Newtonian outside it
  additive,  ///< G m d / (r + eps)^3
};

/// As in GADGET, so that the spline's potential at r = 0 is that of Plummer's law.
constexpr double spline_radius_per_softening = 2.8;

struct ForceLaw {
  double gravitational_constant = 1;
  double softening = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
};

/// A force law whose softening depends on the types of the two particles.
struct TypedLaw {
  double gravitational_constant = 1;
  std::array<double, particle_types> softenings{};
  SofteningKernel kernel = SofteningKernel::plummer;

  static TypedLaw uniform(const ForceLaw& law) {
    TypedLaw typed{law.gravitational_constant, {}, law.kernel};
    typed.softenings.fill(law.softening);
    return typed;
  }

  /// The lowest type that has the same softening.
  int first_type_like(int type) const {
    return static_cast<int>(std::ranges::find(softenings, softenings[type]) - softenings.begin());
  }

  SPARSEC_PORTABLE ForceLaw between(int type, int other_type) const {
    return {gravitational_constant, std::max(softenings[type], softenings[other_type]), kernel};
  }
};

}  // namespace sparsec
