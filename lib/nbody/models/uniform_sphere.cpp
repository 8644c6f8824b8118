#include "nbody/models/uniform_sphere.hpp"

#include <cmath>
#include <numbers>

#include "nbody/models/sampling.hpp"

namespace sparsec {
namespace {

/// By the method of Box and Muller.
double random_normal(RandomStream& random) {
  const double size = std::sqrt(-2 * std::log(random.uniform()));
  return size * std::cos(2 * std::numbers::pi * random.uniform());
}

}  // namespace

std::vector<Particle> make_uniform_sphere(const Communicator& comm,
                                          const UniformSphereModel& model) {
  // |W| = 3/5, and 2K = 3 dispersion^2.
  const double dispersion = std::sqrt(model.virial_ratio / 5);
  return realize(comm, Realization::of(model, Centring::rigid), [&](RandomStream& random) {
    const double radius = std::cbrt(random.uniform());
    Phase phase{radius * random_direction(random), {}};
    if (dispersion > 0) {
      phase.velocity =
          dispersion * Vec3{random_normal(random), random_normal(random), random_normal(random)};
    }
    return phase;
  });
}

}  // namespace sparsec
