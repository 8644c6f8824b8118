#pragma once

#include <cstdint>
#include <vector>

#include "nbody/particles.hpp"

namespace sparsec {

struct UniformSphereModel {
  static constexpr double scale_per_virial_radius = 1.2;
  /// 2^(1/3)
  static constexpr double scale_per_half_mass_radius = 1.2599210498948732;

  GlobalIndex count = 0;
  double mass = 1;
  double scale_radius = scale_per_virial_radius;  ///< the sphere's own radius
  std::uint64_t seed = 1;
  double gravitational_constant = 1;
  double virial_ratio = 0;  ///< 2K / |W|
};

/// This rank's share of a sphere of even density and Maxwellian velocities, with its centre of mass
/// at rest at the origin. The particles are the same on any number of ranks.
std::vector<Particle> make_uniform_sphere(const Communicator& comm,
                                          const UniformSphereModel& model);

}  // namespace sparsec
