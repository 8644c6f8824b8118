#include "nbody/models/sampling.hpp"

#include <cmath>
#include <numbers>

namespace sparsec {
namespace {

/// Sums in fixed point, where the order makes no difference. Its 128 bits hold 2^40 values of 2^46.
template <class Value>
double mean_of(const Communicator& comm, std::span<const Particle> particles, GlobalIndex count,
               const Value& value) {
  constexpr double resolution = 0x1p-40;
  __int128_t sum = 0;
#pragma omp parallel
  {
    __int128_t own = 0;
#pragma omp for nowait
    for (const Particle& particle : particles) {
      own += static_cast<__int128_t>(std::round(value(particle) / resolution));
    }
#pragma omp critical
    sum += own;
  }
  return resolution / static_cast<double>(count) * static_cast<double>(comm.sum(sum));
}

Vec3 mean_vector(const Communicator& comm, std::span<const Particle> particles, GlobalIndex count,
                 Vec3 Particle::* member) {
  const auto mean = [&](double Vec3::* axis) {
    return mean_of(comm, particles, count, [&](const Particle& p) { return p.*member.*axis; });
  };
  return {mean(&Vec3::x), mean(&Vec3::y), mean(&Vec3::z)};
}

}  // namespace

Vec3 random_direction(RandomStream& random) {
  const double z = 2 * random.uniform() - 1;
  const double angle = 2 * std::numbers::pi * random.uniform();
  const double ring = std::sqrt(1 - z * z);
  return {ring * std::cos(angle), ring * std::sin(angle), z};
}

std::vector<Particle> realize(const Communicator& comm, const Realization& realization,
                              const std::function<Phase(RandomStream&)>& draw) {
  const GlobalIndex count = realization.count;
  const Partition partition = Partition::even(count, comm.size());
  std::vector<Particle> particles(partition.count(comm.rank()));
  const auto first_id = static_cast<std::uint64_t>(partition.begin(comm.rank())) + 1;
#pragma omp parallel for
  for (std::size_t i = 0; i < particles.size(); ++i) {
    RandomStream random(realization.seed, first_id + i);
    const Phase phase = draw(random);
    particles[i] = {first_id + i, phase.position, realization.mass / static_cast<double>(count),
                    phase.velocity};
  }

  const auto weight = [&](const Particle& particle) {
    return realization.centring == Centring::rigid ? 1 : dot(particle.position, particle.position);
  };
  const double mean_weight =
      realization.centring == Centring::rigid ? 1 : mean_of(comm, particles, count, weight);
  const Vec3 centre = mean_vector(comm, particles, count, &Particle::position);
  const Vec3 drift = mean_vector(comm, particles, count, &Particle::velocity);
  const double speed_unit =
      std::sqrt(realization.gravitational_constant * realization.mass / realization.scale_radius);
#pragma omp parallel for
  for (Particle& particle : particles) {
    const Vec3 shift = weight(particle) / mean_weight * centre;
    particle.position = realization.scale_radius * (particle.position - shift);
    particle.velocity = speed_unit * (particle.velocity - drift);
  }
  return particles;
}

}  // namespace sparsec
