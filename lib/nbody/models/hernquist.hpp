#pragma once

#include <cstdint>
#include <numbers>
#include <vector>

#include "nbody/particles.hpp"

namespace sparsec {

struct HernquistModel {
  /// It leaves out 2% of the whole model's mass.
  static constexpr double default_cutoff = 100;
  static constexpr double least_cutoff = 1;
  /// Further out, rounding spoils the distribution function.
  static constexpr double greatest_cutoff = 1e6;

  /// Both radii are those of what lies within the cutoff.
  static constexpr double scale_per_virial_radius(double cutoff) {
    return (cutoff + 4) / (3 * cutoff);
  }
  static constexpr double scale_per_half_mass_radius(double cutoff) {
    return std::numbers::sqrt2 * (1 + cutoff) / cutoff - 1;
  }

  GlobalIndex count = 0;
  double mass = 1;  ///< within the cutoff
  double scale_radius = scale_per_virial_radius(default_cutoff);
  std::uint64_t seed = 1;
  double gravitational_constant = 1;
  double cutoff = default_cutoff;  ///< in scale radii
};

/// This rank's share of the inner part of an isotropic Hernquist sphere in equilibrium. Its cusp is
/// at the origin, and its centre of mass rests there. The particles are the same on any number of
/// ranks.
std::vector<Particle> make_hernquist(const Communicator& comm, const HernquistModel& model);

}  // namespace sparsec
