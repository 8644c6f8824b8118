// Sampled as by Aarseth, Henon and Wielen (1974), in units where G, the mass and the scale are 1.
#include "nbody/models/plummer.hpp"

#include <array>
#include <cmath>

#include "core/random.hpp"

namespace sparsec {
namespace {

constexpr double kept_mass = 0.999;

Vec3 random_direction(RandomStream& random) {
  const double z = 2 * random.uniform() - 1;
  const double angle = 2 * std::numbers::pi * random.uniform();
  const double ring = std::sqrt(1 - z * z);
  return {ring * std::cos(angle), ring * std::sin(angle), z};
}

/// Speed over escape speed. Its density is q^2 (1 - q^2)^3.5, which stays below 0.1.
double random_speed_fraction(RandomStream& random) {
  while (true) {
    const double q = random.uniform();
    if (0.1 * random.uniform() < q * q * std::pow(1 - q * q, 3.5)) return q;
  }
}

/// Sums in fixed point, where the order makes no difference, and so neither does the rank count.
Vec3 mean_of(const Communicator& comm, const std::vector<Particle>& particles,
             Vec3 Particle::* member, GlobalIndex count) {
  constexpr double resolution = 0x1p-40;
  std::array<std::int64_t, 3> sums{};
  for (const Particle& particle : particles) {
    const Vec3 value = (1 / resolution) * (particle.*member);
    sums[0] += std::llround(value.x);
    sums[1] += std::llround(value.y);
    sums[2] += std::llround(value.z);
  }
  comm.reduce_each(std::span<std::int64_t>(sums));
  const Vec3 sum{static_cast<double>(sums[0]), static_cast<double>(sums[1]),
                 static_cast<double>(sums[2])};
  return resolution / static_cast<double>(count) * sum;
}

}  // namespace

std::vector<Particle> make_plummer(const Communicator& comm, const PlummerModel& model) {
  const Partition partition = Partition::even(model.count, comm.size());
  std::vector<Particle> particles(partition.count(comm.rank()));
  auto id = static_cast<std::uint64_t>(partition.begin(comm.rank()));
  for (Particle& particle : particles) {
    RandomStream random(model.seed, ++id);
    const double radius = 1 / std::sqrt(std::pow(kept_mass * random.uniform(), -2.0 / 3) - 1);
    const double escape_speed = std::sqrt(2 / std::sqrt(1 + radius * radius));
    const double speed = escape_speed * random_speed_fraction(random);
    particle = {id, model.mass / static_cast<double>(model.count),
                radius * random_direction(random), speed * random_direction(random)};
  }

  const Vec3 centre = mean_of(comm, particles, &Particle::position, model.count);
  const Vec3 drift = mean_of(comm, particles, &Particle::velocity, model.count);
  const double speed_unit =
      std::sqrt(model.gravitational_constant * model.mass / model.scale_radius);
  for (Particle& particle : particles) {
    particle.position = model.scale_radius * (particle.position - centre);
    particle.velocity = speed_unit * (particle.velocity - drift);
  }
  return particles;
}

}  // namespace sparsec
