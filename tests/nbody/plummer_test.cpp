#include "nbody/models/plummer.hpp"

#include <algorithm>

#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

TEST(Plummer, HasThePublishedProfileAndEnergyAndIsAtRest) {
  const PlummerModel model{
      .count = 50000, .mass = 3, .scale_radius = 2, .gravitational_constant = 5};
  const auto particles = world().gather_lists<Particle>(make_plummer(world(), model));
  double kinetic_energy = 0;
  Vec3 moment{};
  Vec3 momentum{};
  for (const Particle& p : particles) {
    kinetic_energy += p.mass * dot(p.velocity, p.velocity) / 2;
    moment += p.mass * p.position;
    momentum += p.mass * p.velocity;
  }
  EXPECT_NEAR(kinetic_energy / (3 * std::numbers::pi / 64 * 5 * 3 * 3 / 2), 1, 0.015);
  EXPECT_LT(norm(moment) + norm(momentum), 1e-10);

  for (const double radius : {0.5, 1 / PlummerModel::scale_per_half_mass_radius, 4.0}) {
    const auto inside = std::ranges::count_if(
        particles, [&](const Particle& p) { return norm(p.position) < 2 * radius; });
    EXPECT_NEAR(static_cast<double>(inside) / 50000, std::pow(1 + 1 / (radius * radius), -1.5),
                0.008);
  }
  EXPECT_NEAR(std::pow(1 + std::pow(PlummerModel::scale_per_half_mass_radius, 2), -1.5), 0.5,
              1e-15);
}

TEST(Plummer, IsTheSameOnAnyRankCountAndDiffersBySeed) {
  const Communicator alone(MPI_COMM_SELF);
  const auto whole = make_plummer(alone, {.count = 101});
  const auto share = make_plummer(world(), {.count = 101});
  for (const auto member : {&Particle::position, &Particle::velocity}) {
    EXPECT_TRUE(std::ranges::equal(share, share_of(whole), {}, member, member));
  }
  EXPECT_NE(make_plummer(alone, {.count = 101, .seed = 2})[0].position, whole[0].position);
}

}  // namespace
}  // namespace sparsec::test
