#include "kernels/gravity/external_field.hpp"

#include <gtest/gtest.h>

namespace sparsec::test {
namespace {

TEST(ExternalFields, HaveTheGradientOfTheirPotentialAndTheRateOfThat) {
  using enum ExternalField::Model;
  const Vec3 velocity{0.3, -0.7, 0.5};
  for (const auto model : {point, plummer, hernquist, nfw, miyamoto_nagai, logarithmic}) {
    const ExternalField field{model, 2.5, 1.3, 0.4, 0.8, {1, 2, 3}};
    for (const double size : {0.005, 1.0, 40.0}) {
      const Vec3 at = field.centre + size * Vec3{0.6, 0.5, -0.4};
      const double h = 1e-4 * size;
      const Field after = field.at(at + h * velocity).field;
      const Field before = field.at(at - h * velocity).field;
      const auto [here, jerk] = field.at(at, velocity);
      EXPECT_NEAR((before.potential - after.potential) / (2 * h), dot(here.acceleration, velocity),
                  1e-5 * norm(here.acceleration));
      EXPECT_LT(norm(0.5 / h * (after.acceleration - before.acceleration) - jerk),
                1e-5 * norm(jerk));
    }
  }
}

}  // namespace
}  // namespace sparsec::test
