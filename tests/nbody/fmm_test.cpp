// The method at fixed settings, where no tuning can make up for a wrong term.
#include "nbody/tree/fmm.hpp"

#include "tests/support/instruction_sets.hpp"
#include "tests/support/systems.hpp"

namespace sparsec {
namespace {

using test::Sampler;
using test::world;

SPARSEC_ON_EACH_BACKEND(Convergence);
SPARSEC_ON_EACH_BACKEND(Multipoles);

constexpr std::array<kernels::Expansion, 5> all_expansions{{{4, Precision::float32},
                                                            {5, Precision::float32},
                                                            {6, Precision::float32},
                                                            {5, Precision::float64},
                                                            {7, Precision::float64}}};

/// The error at tracers that are `distance` from a lopsided clump, so that one interaction serves
/// them all, by way of a shift up the tree and one down.
double error_across(Queue& queue, kernels::Expansion expansion, const ForceLaw& law,
                    double distance) {
  constexpr std::size_t clump = 100;
  auto all = test::system_of(2 * clump, [&](Sampler& sampler, std::size_t i) {
    return sampler.ball() + (i < clump ? 0 : distance / 7) * Vec3{2, 3, 6};
  });
  for (Particle& particle : all) {
    particle.mass = particle.id > clump ? 0 : std::exp(2 * particle.position.x);
  }
  Particles particles(queue, test::share_of(all));
  const auto ids = queue.fetch(particles.ids);
  const auto labels = queue.on_host(read_write(particles.labels));
  for (std::size_t i = 0; i < ids.size(); ++i) labels[i].dormant = ids[i] <= clump;

  Domain domain;
  Fmm(world(), queue, TypedLaw::uniform(law))
      .evaluate(particles, {expansion, 16, HUGE_VAL}, domain);
  return test::compare_with_plain_sum(queue, particles, all, TypedLaw::uniform(law)).worst;
}

TEST_P(Convergence, TheErrorFallsWithDistanceToThePowerOfTheOrder) {
  if (world().size() > 1) GTEST_SKIP() << "ranks would cut the clump differently at each distance";
  struct Case {
    SofteningKernel kernel;
    double softening_per_distance;
  };
  // The spline's cases lie in its outer piece and in its middle one.
  for (const auto [kernel, softening] : {Case{SofteningKernel::plummer, 0},
                                         {SofteningKernel::plummer, 0.5},
                                         {SofteningKernel::spline, 0.1},
                                         {SofteningKernel::spline, 1 / 2.8 / 0.75}}) {
    for (const kernels::Expansion expansion : all_expansions) {
      const double near = expansion.precision == Precision::float32 ? 5.5 : 16;
      const double close = error_across(queue(), expansion, {1, softening * near, kernel}, near);
      const double far =
          error_across(queue(), expansion, {1, 2 * softening * near, kernel}, 2 * near);
      EXPECT_GT(std::log2(close / far), expansion.order - 0.6)
          << "order " << expansion.order << ", softening " << softening << ": " << close;
      EXPECT_LT(far, 100 * std::pow(1 / near, expansion.order));
    }
  }
}

TEST_P(Multipoles, DeepInsideTheSplineTheyMatchItsCentralPiece) {
  EXPECT_LT(error_across(queue(), {7, Precision::float64}, {1, 50, SofteningKernel::spline}, 30),
            1e-10);
}

TEST_P(Multipoles, WithNoToleranceEveryPairIsSummedOnce) {
  const auto all = test::typed_particles(3000);
  for (const auto kernel : {SofteningKernel::plummer, SofteningKernel::spline}) {
    const TypedLaw law{2, {0.3, 0.01, 0, 0, 0.1, 0}, kernel};
    for (const LocalIndex leaf_size : {2, 32, 128}) {
      Particles particles(queue(), test::scattered(all));
      Domain domain;
      Fmm(world(), queue(), law)
          .evaluate(particles, {{5, Precision::float64}, leaf_size, 0}, domain);
      const auto errors = test::compare_with_plain_sum(queue(), particles, all, law, 10);
      EXPECT_LT(errors.worst, 1e-11) << "leaves of " << leaf_size;
      EXPECT_LT(errors.worst_potential, 1e-11);
    }
  }
}

TEST(MultipolesOnTheCpu, EveryInstructionSetIsAsAccurate) {
  const auto all = test::system_of(4000, &Sampler::hernquist);
  Queue queue(test::test_threads());
  test::with_each_instruction_set([&] {
    for (const kernels::Expansion expansion : all_expansions) {
      const auto kernel = expansion.order == 5 ? SofteningKernel::spline : SofteningKernel::plummer;
      const TypedLaw law = TypedLaw::uniform({1, 0.02, kernel});
      Particles particles(queue, test::share_of(all));
      Fmm fmm(world(), queue, law);
      Domain domain;
      for (const double tolerance : {HUGE_VAL, 1e-4}) {
        fmm.evaluate(particles, {expansion, 32, tolerance}, domain);
      }
      EXPECT_LT(test::compare_with_plain_sum(queue, particles, all, law, 20).worst, 1e-3)
          << "order " << expansion.order;
    }
  });
}

TEST_P(Multipoles, AfterAFaultNothingMoves) {
  auto all = test::system_of(500, &Sampler::plummer);
  all[321].position.y = NAN;
  Particles particles(queue(), test::share_of(all));
  const auto ids = test::values_of(queue(), particles.ids);
  Domain domain;
  EXPECT_FALSE(Fmm(world(), queue(), {}).evaluate(particles, {all_expansions[0], 32, 1}, domain));
  EXPECT_EQ(test::values_of(queue(), particles.ids), ids);
}

}  // namespace
}  // namespace sparsec
