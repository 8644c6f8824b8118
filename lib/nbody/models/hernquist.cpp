// The model of Hernquist (1990). With G, the uncut mass and the scale radius at 1, the mass within
// r is (r / (1 + r))^2 and the potential is -1 / (1 + r). The distribution function of the binding
// energy e is proportional to g(e) / (1 - e)^2.5.
#include "nbody/models/hernquist.hpp"

#include <cmath>

#include "nbody/models/sampling.hpp"

namespace sparsec {
namespace {

/// It rises with e.
double g(double e) {
  return 3 * std::asin(std::sqrt(e)) + std::sqrt(e * (1 - e)) * (1 - 2 * e) * (8 * e * (e - 1) - 3);
}

/// The kinetic energy w has the density sqrt(w) g(depth - w) / (height + w)^2.5, with a sharp peak
/// near the cusp. Without g, its integral is (w / (height + w))^1.5, which can be inverted. So only
/// g is left to rejection, and about a fifth of the draws or more pass at any radius.
double random_speed(RandomStream& random, double radius) {
  const double depth = 1 / (1 + radius);
  const double height = radius * depth;
  const double greatest = g(depth);
  while (true) {
    const double root = std::cbrt(random.uniform());
    const double t = depth * root * root;
    const double w = height * t / (1 - t);
    if (greatest * random.uniform() < g(depth - w)) return std::sqrt(2 * w);
  }
}

}  // namespace

std::vector<Particle> make_hernquist(const Communicator& comm, const HernquistModel& model) {
  const double root_of_kept_mass = model.cutoff / (1 + model.cutoff);
  return realize(comm, Realization::of(model, Centring::by_outskirts), [&](RandomStream& random) {
    const double root_of_mass = root_of_kept_mass * std::sqrt(random.uniform());
    const double radius = root_of_mass / (1 - root_of_mass);
    const double speed = random_speed(random, radius) / root_of_kept_mass;
    return Phase{radius * random_direction(random), speed * random_direction(random)};
  });
}

}  // namespace sparsec
