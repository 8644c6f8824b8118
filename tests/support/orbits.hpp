// Runs an integrator on particles that every rank has, and brings them back whole.
#pragma once

#include <algorithm>
#include <cmath>

#include "nbody/gravity/direct_gravity.hpp"
#include "nbody/gravity/tree_gravity.hpp"
#include "nbody/integrators/integrator.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {

struct OrbitSettings {
  Scheme scheme = Scheme::hermite;
  std::optional<double> eta = 0.02;
  TypedLaw law{};
  std::vector<ExternalField> external_fields;
  bool with_tree = false;
};

struct Orbits {
  Queue* queue;
  Particles particles;
  std::unique_ptr<Gravity> gravity;
  std::unique_ptr<Integrator> integrator;
  std::int64_t steps = 0;

  Orbits(Queue& on, const std::vector<Particle>& all, const OrbitSettings& settings)
      : queue(&on), particles(on, share_of(all)) {
    if (settings.with_tree) {
      gravity = std::make_unique<TreeGravity>(world(), on, settings.law, TreeGoal{});
    } else {
      gravity =
          std::make_unique<DirectGravity>(world(), on, particles, settings.law, Precision::float64);
    }
    integrator =
        make_integrator({&world(), queue, gravity.get(), settings.law, settings.external_fields},
                        particles, settings.scheme, settings.eta);
    integrator->evaluate(particles, {0, 0, Potentials::compute});
  }

  /// Returns false after a fault. If it pauses, it does so as often as it can.
  bool advance(int count, double dt, bool pauses = false) {
    for (int k = 0; k < count; ++k) {
      const Step step{++steps, dt, Potentials::compute};
      while (!integrator->advance(particles, step, [&] { return pauses; })) {
        if (integrator->find_fault(particles)) return false;
      }
    }
    return true;
  }

  /// All ranks' particles, by id.
  std::vector<Particle> state() const {
    const auto ids = queue->fetch(particles.ids);
    const auto bodies = queue->fetch(particles.bodies);
    const auto velocities = queue->fetch(particles.velocities);
    const auto labels = queue->fetch(particles.labels);
    std::vector<Particle> own(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      own[i] = {ids[i], bodies[i].position, bodies[i].mass, velocities[i], labels[i]};
    }
    std::vector<Particle> all = world().gather_lists<Particle>(own);
    std::ranges::sort(all, {}, &Particle::id);
    return all;
  }
};

/// Two halves of a unit mass at their farthest, on an orbit whose period is 2 pi.
inline std::vector<Particle> binary_at_apocentre(double eccentricity) {
  const double x = (1 + eccentricity) / 2;
  const double v = std::sqrt((1 - eccentricity) / (1 + eccentricity)) / 2;
  return {{1, {x, 0, 0}, 0.5, {0, v, 0}}, {2, {-x, 0, 0}, 0.5, {0, -v, 0}}};
}

inline double greatest_offset(const std::vector<Particle>& a, const std::vector<Particle>& b) {
  double greatest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double offset = norm(a[i].position - b.at(i).position);
    greatest = offset <= greatest ? greatest : offset;  // one that is not a number wins
    if (std::isnan(greatest)) break;
  }
  return greatest;
}

}  // namespace sparsec::test
