// Systems that strain a tree in different ways, and a comparison of every field with the oracle.
#pragma once

#include <numbers>

#include "tests/support/typed_particles.hpp"

namespace sparsec::test {

/// The same sequence on every rank.
class Sampler {
 public:
  double uniform() { return std::uniform_real_distribution<double>(1e-9, 1)(random_); }

  Vec3 direction() {
    const double z = 2 * uniform() - 1;
    const double angle = 2 * std::numbers::pi * uniform();
    return {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
  }

  Vec3 ball() { return at_radius(std::cbrt(uniform())); }
  Vec3 plummer() { return at_radius(1 / std::sqrt(std::pow(0.999 * uniform(), -2.0 / 3) - 1)); }
  Vec3 hernquist() { return at_radius(1 / (1 / std::sqrt(0.99 * uniform()) - 1)); }

  Vec3 thin_disk() {
    const double radius = -std::log(uniform() * uniform());
    const double angle = 2 * std::numbers::pi * uniform();
    return {radius * std::cos(angle), radius * std::sin(angle), 0.02 * (uniform() - 0.5)};
  }

 private:
  Vec3 at_radius(double radius) { return radius * direction(); }

  std::mt19937 random_{7};
};

/// Equal masses that add up to 1, with ids from 1. place(sampler, i) gives each position.
template <class Place>
std::vector<Particle> system_of(std::size_t count, const Place& place) {
  Sampler sampler;
  std::vector<Particle> all;
  all.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    all.push_back({i + 1, place(sampler, i), 1 / static_cast<double>(count), {}});
  }
  return all;
}

inline std::vector<Particle> system_of(std::size_t count, Vec3 (Sampler::*place)()) {
  return system_of(count, [&](Sampler& sampler, std::size_t /*i*/) { return (sampler.*place)(); });
}

struct TreeErrors {
  double p99;  ///< relative to each particle's own acceleration
  /// Relative to that or to the median acceleration, whichever is greater.
  double worst;
  double worst_potential;
  std::size_t compared;
};

/// Compares every `spacing`th particle that is not dormant. Particle i of `all` has the id i + 1.
inline TreeErrors compare_with_plain_sum(Queue& queue, const Particles& particles,
                                         const std::vector<Particle>& all, const TypedLaw& law,
                                         std::size_t spacing = 1) {
  struct Miss {
    double size, error, potential;
  };
  std::vector<Miss> misses;
  const auto ids = queue.fetch(particles.ids);
  const auto fields = queue.fetch(particles.fields);
  const auto labels = queue.fetch(particles.labels);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (labels[i].dormant || (all.size() - ids[i]) % spacing != 0) continue;
    const Field exact = plain_field(all, all.at(ids[i] - 1), law);
    misses.push_back({norm(exact.acceleration), norm(fields[i].acceleration - exact.acceleration),
                      relative_error(fields[i].potential - exact.potential, exact.potential)});
  }
  misses = world().gather_lists<Miss>(misses);
  std::ranges::sort(misses, {}, &Miss::size);

  TreeErrors errors{0, 0, 0, misses.size()};
  std::vector<double> relative;
  for (const Miss& miss : misses) {
    relative.push_back(relative_error(miss.error, miss.size));
    const double scale = std::max(miss.size, misses[misses.size() / 2].size);
    errors.worst = std::max(errors.worst, relative_error(miss.error, scale));
    errors.worst_potential = std::max(errors.worst_potential, miss.potential);
  }
  std::ranges::sort(relative);
  errors.p99 = relative.at(relative.size() * 99 / 100);
  return errors;
}

}  // namespace sparsec::test
