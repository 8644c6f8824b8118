#include "kernels/gravity/direct.hpp"

#include "kernels/primitives/elements.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/support/plain_gravity.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

using kernels::PairSettings;

std::vector<Field> sum_within(Queue& queue, const std::vector<Body>& bodies,
                              const PairSettings& settings) {
  const Buffer<Body> input = buffer_of(queue, bodies);
  Buffer<Field> fields(bodies.size());
  queue.submit(kernels::Clear<Field>{}, write(fields));
  queue.submit(kernels::PairsWithin{settings}, read(input), read_write(fields));
  return values_of(queue, fields);
}

void expect_plain_sum(Queue& queue, const std::vector<Body>& bodies, const ForceLaw& law) {
  SCOPED_TRACE(fmt::format("{} bodies, kernel {}", bodies.size(), static_cast<int>(law.kernel)));
  const double mass = bodies[0].mass;
  const auto doubles = sum_within(queue, bodies, {law, Precision::float64, mass, true});
  EXPECT_LT(compare_with_plain_sum(bodies, doubles, law).worst, 1e-12);
  const auto singles = sum_within(queue, bodies, {law, Precision::float32, mass, true});
  EXPECT_LT(compare_with_plain_sum(bodies, singles, law).p99, 1e-5);
}

SPARSEC_ON_EACH_BACKEND(DirectSum);

TEST_P(DirectSum, EqualsAPlainLoopAtAwkwardCounts) {
  for (const std::size_t count : {1, 2, 3, 17, 33, 255, 257, 1025, 2049, 4500}) {
    for (const SofteningKernel kernel : all_kernels) {
      expect_plain_sum(queue(), random_bodies(count), {2.5, 0.2, kernel});
    }
    expect_plain_sum(queue(), random_bodies(count), {1, 0});
  }
}

TEST_P(DirectSum, EqualsAPlainLoopOverSeveralPasses) {
  expect_plain_sum(queue(), random_bodies(is_on_gpu() ? 140001 : 9001), {1, 0.01});
}

TEST_P(DirectSum, CoincidentBodiesAreFineWithSoftening) {
  std::vector<Body> bodies = random_bodies(300);
  for (std::size_t i = 1; i < 200; ++i) bodies[i].position = bodies[0].position;
  for (const SofteningKernel kernel : all_kernels) {
    expect_plain_sum(queue(), bodies, {1, 0.05, kernel});
  }
}

TEST_P(DirectSum, AnyUnitsGiveTheSameAccuracy) {
  for (const auto& [length, mass] : {std::pair{3e21, 2e43}, {1e-15, 1e-27}}) {
    std::vector<Body> bodies = random_bodies(500);
    for (Body& body : bodies) body = {length * body.position, mass * body.mass};
    for (const SofteningKernel kernel : all_kernels) {
      expect_plain_sum(queue(), bodies, {6.674e-8, 0.05 * length, kernel});
    }
  }
}

TEST_P(DirectSum, AClusterFarFromTheOriginAndAnEscaperKeepTheirAccuracy) {
  std::vector<Body> bodies = random_bodies(700);
  for (Body& body : bodies) body.position += {1e4, -3e4, 0};
  bodies[0].position = {1e12, 0, 0};
  const ForceLaw law{1, 0.01};
  expect_plain_sum(queue(), bodies, law);
  const Vec3 pull = sum_within(queue(), bodies, {law, Precision::float32})[0].acceleration;
  EXPECT_NEAR(pull.x / plain_field(bodies, 0, law).acceleration.x, 1, 1e-5);
}

TEST_P(DirectSum, AccelerationsHaveTheSameBitsEveryTimeWithOrWithoutPotential) {
  const std::vector<Body> bodies = random_bodies(2500);
  for (const SofteningKernel kernel : all_kernels) {
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      const auto with = sum_within(queue(), bodies, {{1, 0.1, kernel}, precision, 1, true});
      const auto without = sum_within(queue(), bodies, {{1, 0.1, kernel}, precision, 1, false});
      EXPECT_TRUE(
          std::ranges::equal(with, without, {}, &Field::acceleration, &Field::acceleration));
    }
  }
}

TEST(DirectSumOnCpu, EveryInstructionSetEqualsAPlainLoop) {
  Queue queue(2);
  with_each_instruction_set([&] {
    for (const SofteningKernel kernel : all_kernels) {
      expect_plain_sum(queue, random_bodies(391), {1, 0.2, kernel});
    }
  });
}

TEST(PlainGravity, ForceIsTheSlopeOfThePotential) {
  for (const SofteningKernel kernel : all_kernels) {
    const ForceLaw law{1, 0.3, kernel};
    for (const double r : {0.1, 0.41, 0.43, 0.7, 0.83, 0.85, 3.0}) {
      const double slope =
          (plain_law(law, r + 1e-6).second - plain_law(law, r - 1e-6).second) / 2e-6;
      EXPECT_NEAR(slope / (r * plain_law(law, r).first), 1, 1e-7);
    }
  }
  EXPECT_DOUBLE_EQ(plain_law({1, 0.3, SofteningKernel::spline}, 0).second, -1 / 0.3);
}

}  // namespace
}  // namespace sparsec::test
