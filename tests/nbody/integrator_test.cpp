#include "nbody/integrators/integrator.hpp"

#include "core/time_grid.hpp"
#include "tests/support/orbits.hpp"

namespace sparsec::test {
namespace {

/// How far a binary on a circle of period 2 pi is from the exact orbit after a time of 1.
double binary_error(Queue& queue, Scheme scheme, int steps) {
  Orbits run(queue, binary_at_apocentre(0), {scheme, std::nullopt});
  run.advance(steps, 1.0 / steps);
  return norm(run.state().front().position - 0.5 * Vec3{std::cos(1.0), std::sin(1.0), 0});
}

SPARSEC_ON_EACH_BACKEND(Integrators);

TEST_P(Integrators, HalvingTheStepQuartersLeapfrogsErrorAndHalvesEulers) {
  const auto gain = [&](Scheme scheme) {
    return binary_error(queue(), scheme, 30) / binary_error(queue(), scheme, 60);
  };
  EXPECT_NEAR(gain(Scheme::leapfrog), 4, 0.02);
  EXPECT_NEAR(gain(Scheme::euler), 2, 0.05);
}

TEST(TimeGrid, RoundingLeavesNoSliverOfAStep) {
  for (const double sign : {1, -1}) {
    const TimeGrid grid{0, 0, sign * 0.1};
    for (const auto& [time, step] : {std::pair{0.3, 3}, {0.7, 7}, {123456.7, 1234567}}) {
      EXPECT_EQ(grid.locate(sign * time).step, step);
      EXPECT_EQ(grid.locate(sign * time).remainder, 0);
    }
    EXPECT_EQ(grid.locate(sign * 0.29).step, 2);
    EXPECT_NEAR(grid.locate(sign * 0.1000001).remainder, sign * 1e-7, 1e-15);
  }
}

}  // namespace
}  // namespace sparsec::test
