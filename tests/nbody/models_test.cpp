#include <algorithm>
#include <cmath>

#include "nbody/models/hernquist.hpp"
#include "nbody/models/uniform_sphere.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

double radius_of(const Particle& particle) { return norm(particle.position); }

/// All ranks' particles, from the centre out.
std::vector<Particle> by_radius(const std::vector<Particle>& share) {
  auto particles = world().gather_lists<Particle>(share);
  std::ranges::sort(particles, {}, radius_of);
  return particles;
}

struct Totals {
  double kinetic_energy = 0;
  double potential_energy = 0;  ///< of spherical shells, for G = 1
  double mass = 0;
  Vec3 moment{};
  Vec3 momentum{};
};

Totals totals_of(const std::vector<Particle>& sorted) {
  Totals sum;
  for (const Particle& p : sorted) {
    sum.kinetic_energy += p.mass * dot(p.velocity, p.velocity) / 2;
    sum.potential_energy -= sum.mass * p.mass / radius_of(p);
    sum.mass += p.mass;
    sum.moment += p.mass * p.position;
    sum.momentum += p.mass * p.velocity;
  }
  return sum;
}

/// The squared radial dispersion by the Jeans equation, where G, the mass and the scale are 1.
double jeans_dispersion(double r) {
  return r * std::pow(1 + r, 3) * std::log1p(1 / r) -
         r / (1 + r) * (25 + r * (52 + r * (42 + 12 * r))) / 12;
}

TEST(Hernquist, HasThePublishedProfileAndDispersions) {
  constexpr int count = 100000;
  constexpr int per_shell = count / 10;
  const HernquistModel model{
      .count = count, .mass = 3, .scale_radius = 2, .gravitational_constant = 5, .cutoff = 30};
  const auto particles = by_radius(make_hernquist(world(), model));
  const double kept = std::pow(30.0 / 31, 2);
  for (int first = 0; first < count; first += per_shell) {
    const double inner = radius_of(particles[first]) / 2;
    EXPECT_NEAR(std::pow(inner / (1 + inner), 2) / kept, 1.0 * first / count, 0.005);
    double radial = 0;
    double total = 0;
    for (const Particle& p : std::span(particles).subspan(first, per_shell)) {
      const double expected = 5 * 3 / kept / 2 * jeans_dispersion(radius_of(p) / 2);
      radial += std::pow(dot(p.velocity, p.position) / radius_of(p), 2) / expected;
      total += dot(p.velocity, p.velocity) / expected;
    }
    EXPECT_NEAR(radial / per_shell, 1, 0.05) << "from particle " << first;
    EXPECT_NEAR(total / per_shell, 3, 0.09) << "from particle " << first;
  }
  const Totals totals = totals_of(particles);
  EXPECT_NEAR(totals.mass, 3, 1e-9);
  EXPECT_NEAR(9 / (-2 * totals.potential_energy) * HernquistModel::scale_per_virial_radius(30), 2,
              0.03);
  EXPECT_NEAR(radius_of(particles[count / 2]) * HernquistModel::scale_per_half_mass_radius(30), 2,
              0.03);
}

TEST(Hernquist, HasItsCuspAndItsCentreOfMassAtTheOriginHoweverFarItReaches) {
  const auto particles = by_radius(make_hernquist(
      world(), {.count = 40000, .scale_radius = 1, .cutoff = HernquistModel::greatest_cutoff}));
  const Totals totals = totals_of(particles);
  EXPECT_LT(norm(totals.moment) + norm(totals.momentum), 1e-10);
  EXPECT_NEAR(radius_of(particles[400]), 1.0 / 9, 0.01);
  EXPECT_NEAR(totals.kinetic_energy, 1.0 / 12, 0.002);
  EXPECT_NEAR(totals.potential_energy, -1.0 / 6, 0.004);
}

TEST(UniformSphere, HasEvenDensityAndTheVirialRatioAskedFor) {
  for (const double ratio : {0.0, 0.5}) {
    const auto particles = by_radius(make_uniform_sphere(
        world(), {.count = 40000, .mass = 3, .gravitational_constant = 5, .virial_ratio = ratio}));
    for (const int inside : {4000, 20000, 39000}) {
      EXPECT_NEAR(std::pow(radius_of(particles[inside]) / 1.2, 3), inside / 40000.0, 0.008);
    }
    const Totals totals = totals_of(particles);
    EXPECT_NEAR(9 / (-2 * totals.potential_energy), 1, 0.005);
    EXPECT_NEAR(2 * totals.kinetic_energy / (-5 * totals.potential_energy), ratio, 0.02 * ratio);
    EXPECT_LT(norm(totals.moment) + norm(totals.momentum), 1e-10);
  }
}

TEST(Models, AreTheSameOnAnyRankCount) {
  const Communicator alone(MPI_COMM_SELF);
  const auto expect_same = [&](const auto& make) {
    for (const auto member : {&Particle::position, &Particle::velocity}) {
      EXPECT_TRUE(std::ranges::equal(make(world()), share_of(make(alone)), {}, member, member));
    }
  };
  for (const GlobalIndex count : {1, 2, 101}) {
    expect_same([&](const Communicator& comm) { return make_hernquist(comm, {.count = count}); });
    expect_same([&](const Communicator& comm) {
      return make_uniform_sphere(comm, {.count = count, .virial_ratio = 1});
    });
  }
}

}  // namespace
}  // namespace sparsec::test
