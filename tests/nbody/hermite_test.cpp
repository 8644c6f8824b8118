#include <numbers>

#include "kernels/hermite/substep.hpp"
#include "nbody/models/plummer.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/support/orbits.hpp"
#include "tests/support/plain_gravity.hpp"

namespace sparsec::test {
namespace {

using kernels::Quantity;

/// The worst relative error of the kernel's accelerations and jerks, against textbook formulas.
double worst_tug_error(Queue& queue, LocalIndex sources, LocalIndex movers_count) {
  const bool floors_differ = movers_count % 2 == 1;
  const std::size_t count = std::max(sources, movers_count);
  const std::vector<Body> bodies = random_bodies(count);
  const std::vector<Body> motions = random_bodies(count, 2);
  std::vector<double> values(kernels::Table<double>::size_for(count));
  const kernels::Table<double> table{values};
  std::vector<kernels::Mover> movers;
  for (std::size_t i = 0; i < count; ++i) {
    table.set(Quantity::predicted_position, i, bodies[i].position);
    table.set(Quantity::predicted_velocity, i, motions[i].position);
    table(Quantity::strength, i) = i < sources ? bodies[i].mass : 0;
    table(Quantity::floor, i) = floors_differ && i % 3 == 0 ? 0.01 : 1e-120;
    movers.push_back(kernels::mover_of(table, i));
  }
  const auto on_device = buffer_of(queue, values);
  const auto listed = buffer_of(queue, std::vector{movers_count});
  const auto all_movers = buffer_of(queue, movers);
  Buffer<kernels::Tug> tugs(count);
  queue.submit(kernels::ForcesAndJerks{sources, floors_differ}, read(on_device), read(listed),
               read(all_movers), write(tugs));

  double worst = 0;
  const auto found = queue.fetch(tugs);
  const std::size_t spacing = 1 + movers_count / 40;
  for (std::size_t i = (movers_count - 1) % spacing; i < movers_count; i += spacing) {
    kernels::Tug exact{};
    for (std::size_t j = 0; j < sources; ++j) {
      if (j == i) continue;
      const Vec3 d = movers[j].position - movers[i].position;
      const Vec3 u = movers[j].velocity - movers[i].velocity;
      const double r = std::sqrt(dot(d, d) + std::max(movers[i].floor, movers[j].floor));
      exact.acceleration += bodies[j].mass / std::pow(r, 3) * d;
      exact.jerk += bodies[j].mass * (1 / std::pow(r, 3) * u - 3 * dot(d, u) / std::pow(r, 5) * d);
    }
    const double error =
        norm(found[i].acceleration - exact.acceleration) / norm(exact.acceleration) +
        norm(found[i].jerk - exact.jerk) / norm(exact.jerk);
    worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
  }
  return worst;
}

SPARSEC_ON_EACH_BACKEND(HermiteSums);

TEST_P(HermiteSums, AgreeWithAPlainLoopForAnyNumberOfMovers) {
  for (const auto& [sources, movers] :
       {std::pair{2, 1}, {2, 70}, {33, 33}, {3001, 1}, {3001, 7}, {3001, 130}, {1500, 1500}}) {
    EXPECT_LT(worst_tug_error(queue(), sources, movers), 1e-12) << sources << ", " << movers;
  }
  if (GetParam() != "cuda") return;
  for (const int movers : {3, 900, 9001, 70001}) {
    EXPECT_LT(worst_tug_error(queue(), 70001, movers), 1e-12) << movers;
  }
}

TEST(HermiteSumsOnTheCpu, AreRightWithEveryInstructionSet) {
  Queue queue(test_threads());
  with_each_instruction_set([&] { EXPECT_LT(worst_tug_error(queue, 501, 9), 1e-12); });
}

SPARSEC_ON_EACH_BACKEND(HermiteOrbits);

constexpr double binary_period = 2 * std::numbers::pi;

TEST_P(HermiteOrbits, HalvingTheStepDividesTheErrorBySixteen) {
  const auto error = [&](int steps) {
    Orbits run(queue(), binary_at_apocentre(0.3), {.eta = 1e6});
    run.advance(steps, binary_period / steps);
    return greatest_offset(run.state(), binary_at_apocentre(0.3));
  };
  EXPECT_NEAR(std::log2(error(400) / error(800)), 4, 0.2);
}

TEST_P(HermiteOrbits, AnEccentricBinaryReturnsForwardsAndBackwards) {
  for (const double sign : {1, -1}) {
    Orbits run(queue(), binary_at_apocentre(0.9), {.eta = 2e-3});
    run.advance(2, sign * binary_period / 2);
    EXPECT_LT(greatest_offset(run.state(), binary_at_apocentre(0.9)), 3e-5);
    EXPECT_GE(run.integrator->effort().deepest_level, 10);
  }
}

TEST_P(HermiteOrbits, ATracerFollowsAPointPotentialAsItDoesAParticle) {
  const Particle tracer{2, {1.5, 0, 0}, 0, {0, std::sqrt(0.5 / 1.5), 0}};
  Orbits round_particle(queue(), {{1, {}, 1, {}}, tracer}, {.eta = 1e-3});
  Orbits round_potential(queue(), {tracer},
                         {.eta = 1e-3, .external_fields = {{ExternalField::Model::point, 1}}});
  for (Orbits* run : {&round_particle, &round_potential}) {
    run->advance(1, binary_period);
    EXPECT_LT(norm(run->state().back().position - tracer.position), 1e-5);
  }
  EXPECT_EQ(round_particle.state().front().position, Vec3{});
}

TEST_P(HermiteOrbits, PullsThatCancelDoNotDriveTheStepDown) {
  std::vector<Particle> ring{{1, {}, 1, {}}};
  for (int k = 0; k < 3; ++k) {
    const double angle = 0.1 + k * binary_period / 3;
    const Vec3 at{std::cos(angle), std::sin(angle), 0};
    ring.push_back({ring.size() + 1, at, 1e-3, cross({0, 0, 1}, at)});
  }
  Orbits run(queue(), ring, {});
  ASSERT_TRUE(run.advance(4, 1));
  EXPECT_LT(run.integrator->effort().substeps, 150);
}

TEST_P(HermiteOrbits, AHeadOnFallStallsAtTheFreeFallTimeAndNamesThePair) {
  Orbits run(queue(),
             {{3, {0, 90, 0}, 1e-9, {}}, {7, {1, 0, 0}, 0.5, {}}, {9, {-1, 0, 0}, 0.5, {}}},
             {.eta = 0.01});
  ASSERT_FALSE(run.advance(10, 1));
  const FaultReport fault = run.integrator->find_fault(run.particles).value_or(FaultReport{});
  EXPECT_NEAR(fault.step - fault.time_left, std::numbers::pi, 1e-4);
  EXPECT_THAT(fault.cause, ::testing::HasSubstr("particles 7 and 9 have come within"));
}

TEST_P(HermiteOrbits, PausesAndStepsAsideChangeNoBit) {
  const auto stars = world().gather_lists<Particle>(make_plummer(world(), {.count = 70}));
  Orbits plain(queue(), stars, {});
  plain.advance(2, 0.0625);
  Orbits interrupted(queue(), stars, {});
  for (int step = 0; step < 2; ++step) {
    Particles copy = interrupted.particles.clone(queue());
    const bool gives_up = step == 1;
    EXPECT_NE(gives_up, interrupted.integrator->advance_aside(copy, {0, 0.5, Potentials::compute},
                                                              [&] { return gives_up; }));
    interrupted.advance(1, 0.0625, true);
  }
  EXPECT_EQ(greatest_offset(plain.state(), interrupted.state()), 0);
  EXPECT_GT(greatest_offset(plain.state(), stars), 0.1);
}

}  // namespace
}  // namespace sparsec::test
