// Sampled as by Aarseth, Henon and Wielen (1974).
#include "nbody/models/plummer.hpp"

#include <cmath>

#include "nbody/models/sampling.hpp"

namespace sparsec {
namespace {

constexpr double kept_mass = 0.999;

/// Speed over escape speed. Its density is q^2 (1 - q^2)^3.5, which stays below 0.1.
double random_speed_fraction(RandomStream& random) {
  while (true) {
    const double q = random.uniform();
    if (0.1 * random.uniform() < q * q * std::pow(1 - q * q, 3.5)) return q;
  }
}

}  // namespace

std::vector<Particle> make_plummer(const Communicator& comm, const PlummerModel& model) {
  return realize(comm, Realization::of(model, Centring::rigid), [](RandomStream& random) {
    const double radius = 1 / std::sqrt(std::pow(kept_mass * random.uniform(), -2.0 / 3) - 1);
    const double escape_speed = std::sqrt(2 / std::sqrt(1 + radius * radius));
    const double speed = escape_speed * random_speed_fraction(random);
    return Phase{radius * random_direction(random), speed * random_direction(random)};
  });
}

}  // namespace sparsec
