#include "kernels/particles/levels.hpp"
#include "nbody/models/plummer.hpp"
#include "tests/support/orbits.hpp"
#include "tests/support/typed_particles.hpp"

namespace sparsec::test {
namespace {

/// The scheme as a plain loop over the ticks of its steps, with exact forces.
void plain_block_steps(std::vector<Particle>& all, const TypedLaw& law, double eta, double dt,
                       int steps) {
  constexpr int ticks = 1024;
  const int end = steps * ticks;
  std::vector<int> lengths(all.size(), ticks);
  for (int tick = 0; tick <= end; ++tick) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (tick % lengths[i] != 0) continue;
      const Vec3 a = plain_field(all, all[i], law).acceleration;
      if (tick > 0) all[i].velocity += dt * lengths[i] / ticks / 2 * a;
      const double longest = std::sqrt(2 * eta * law.softenings[all[i].label.type] / norm(a));
      while (lengths[i] < ticks && 1.4 * dt * 2 * lengths[i] / ticks <= longest) lengths[i] *= 2;
      while (dt * lengths[i] / ticks > longest || tick % lengths[i] != 0) lengths[i] /= 2;
      if (tick < end) all[i].velocity += dt * lengths[i] / ticks / 2 * a;
    }
    for (Particle& p : all) p.position += (tick < end ? dt / ticks : 0) * p.velocity;
  }
}

/// A sphere with three softenings, some tracers, and a heavy body that a few stars hurry round.
std::vector<Particle> mixed_cluster(GlobalIndex count) {
  auto all = world().gather_lists<Particle>(make_plummer(world(), {.count = count}));
  for (Particle& particle : all) {
    particle.label.type = particle.id % 3;
    if (particle.id % 5 < 3) particle.mass = 0;
  }
  all.front().mass = 0.2;
  return all;
}

constexpr TypedLaw mixed_law{1.5, {0.01, 0.03, 0.1}, SofteningKernel::spline};

TEST(Levels, FollowFromTheBinaryDigitsOfTimesAndSteps) {
  for (const auto& [time, level] :
       {std::pair{0.0, 0}, {1.0, 0}, {0.5, 1}, {0.75, 2}, {0.375, 3}, {1 - 0x1p-50, 50}}) {
    EXPECT_EQ(kernels::level_at(time), level) << time;
  }
  for (const auto& [step, level] : {std::pair{HUGE_VAL, 0},
                                    {1.0, 0},
                                    {0.99, 1},
                                    {0.25, 2},
                                    {0.24, 3},
                                    {0x1p-50, 50},
                                    {0x1p-51, 51},
                                    {std::nan(""), 51}}) {
    EXPECT_EQ(kernels::level_for(step), level) << step;
  }
}

SPARSEC_ON_EACH_BACKEND(BlockLeapfrogs);

TEST_P(BlockLeapfrogs, AgreeWithAPlainLoop) {
  std::vector<Particle> all = mixed_cluster(150);
  Orbits run(queue(), all, {Scheme::leapfrog, 0.02, mixed_law});
  run.advance(2, 0.125);
  plain_block_steps(all, mixed_law, 0.02, 0.125, 2);
  EXPECT_LT(greatest_offset(run.state(), all), 1e-11);
  const auto& effort = run.integrator->effort();
  EXPECT_LT(effort.awakenings, effort.substeps * 150 / 3);
}

TEST_P(BlockLeapfrogs, WithALargeEtaAreTheSharedLeapfrog) {
  const std::vector<ExternalField> halo{{ExternalField::Model::nfw, 3, 2}};
  Orbits shared(queue(), mixed_cluster(90), {Scheme::leapfrog, std::nullopt, mixed_law, halo});
  Orbits own(queue(), mixed_cluster(90), {Scheme::leapfrog, 1e9, mixed_law, halo});
  for (Orbits* run : {&shared, &own}) run->advance(5, 0.01);
  EXPECT_LT(greatest_offset(shared.state(), own.state()), 1e-13);
}

TEST_P(BlockLeapfrogs, FollowTheDirectSumWithTheTree) {
  if (GetParam() == "opencl") GTEST_SKIP() << "the tree has no OpenCL bodies";
  // Enough that some substeps use the tree, and some sum pairs.
  const auto all = mixed_cluster(GetParam() == "cuda" ? 120000 : 3000);
  Orbits direct(queue(), all, {Scheme::leapfrog, 0.02, mixed_law});
  Orbits tree(queue(), all, {Scheme::leapfrog, 0.02, mixed_law, {}, true});
  for (Orbits* run : {&direct, &tree}) run->advance(1, 0.0625, true);
  const double offset = greatest_offset(direct.state(), tree.state());
  EXPECT_GT(offset, 0);
  EXPECT_LT(offset, 2e-3);
}

}  // namespace
}  // namespace sparsec::test
