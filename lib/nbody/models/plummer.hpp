#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "nbody/models/sampling.hpp"

namespace sparsec {

struct PlummerModel {
  static constexpr double scale_per_virial_radius = 3 * std::numbers::pi / 16;
  /// sqrt(2^(2/3) - 1)
  static constexpr double scale_per_half_mass_radius = 0.7664209365408798;
  static constexpr double kept_mass = 0.999;  ///< the share within the radius at which it is cut

  static double radius_enclosing(double share) {
    return 1 / std::sqrt(std::pow(share, -2.0 / 3) - 1);
  }

  GlobalIndex count = 0;
  double mass = 1;
  double scale_radius = scale_per_virial_radius;
  std::uint64_t seed = 1;
  double gravitational_constant = 1;
};

Phase draw_plummer(RandomStream& random);

/// This rank's share of a Plummer sphere in equilibrium, cut at 99.9% of its mass, with its centre
/// of mass at rest at the origin. The particles are the same on any number of ranks.
std::vector<Particle> make_plummer(const Communicator& comm, const PlummerModel& model);

}  // namespace sparsec
