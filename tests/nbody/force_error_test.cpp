#include "nbody/gravity/force_error.hpp"

#include "tests/support/typed_particles.hpp"

namespace sparsec::test {
namespace {

/// Particles whose fields are field_of(particle).
template <class FieldOf>
Particles with_fields(Queue& queue, const std::vector<Particle>& own, const FieldOf& field_of) {
  Particles particles(queue, own);
  std::ranges::transform(own, queue.on_host(write(particles.fields)).begin(), field_of);
  return particles;
}

SPARSEC_ON_EACH_BACKEND(ForceChecks);

TEST_P(ForceChecks, AgreeWithAPlainLoopWithMixedSofteningsAndAfterAMove) {
  for (const std::size_t count : {1, 2, 37, 1100}) {
    for (const SofteningKernel kernel : all_kernels) {
      std::vector<Particle> all = typed_particles(count);
      if (count > 30) all[30].position = all[3].position;  // a pair with no softening
      const TypedLaw law{0.7, {0, 0.1, 0, 0, 0.3, 0}, kernel};
      const ForceCheck check(world(), queue(), Particles(queue(), share_of(all)), law, 5);
      const ForceError error = check.measure(with_fields(
          queue(), scattered(all), [&](const Particle& p) { return plain_field(all, p, law); }));
      EXPECT_EQ(check.size(), count);
      EXPECT_LT(error.worst, 1e-13) << count << " bodies, kernel " << static_cast<int>(kernel);
    }
  }
}

TEST_P(ForceChecks, SeeWrongForcesAndValuesThatAreNotFinite) {
  const std::vector<Particle> all = typed_particles(300);
  const TypedLaw law = TypedLaw::uniform({1, 0});
  const ForceCheck check(world(), queue(), Particles(queue(), share_of(all)), law, 1);
  const ForceError error =
      check.measure(with_fields(queue(), share_of(all), [&](const Particle& p) {
        const Field exact = plain_field(all, p, law);
        return Field{(p.id == 9 ? NAN : 1.01) * exact.acceleration, exact.potential};
      }));
  EXPECT_NEAR(error.median, 0.01, 1e-12);
  EXPECT_NEAR(error.p99, 0.01, 1e-12);
  EXPECT_EQ(error.worst, HUGE_VAL);
}

TEST_P(ForceChecks, JudgeCancellingPullsByATypicalAcceleration) {
  const std::vector<Particle> all{{1, {-1, 0, 0}, 1}, {2, {0, 0, 0}, 0}, {3, {1, 0, 0}, 1}};
  const TypedLaw law;
  const Particles particles = with_fields(queue(), share_of(all), [&](const Particle& p) {
    return plain_field(all, p, law) + Field{{0, p.id == 2 ? 1e-6 : 0, 0}, 0};
  });
  EXPECT_NEAR(ForceCheck(world(), queue(), particles, law, 1).measure(particles).worst,
              1e-6 / (0.1 * 0.25), 1e-15);
}

TEST_P(ForceChecks, DrawTheSameSampleOnAnyRankCountAndSkipDormantParticles) {
  const std::vector<Particle> all = typed_particles(9000);
  const auto measure = [&](const Communicator& comm, const std::vector<Particle>& own, int seed) {
    Particles particles = with_fields(queue(), own, [](const Particle& p) {
      return Field{p.position, p.label.type == 0 ? NAN : -1.0};
    });
    for (Label& label : queue().on_host(read_write(particles.labels))) {
      label.dormant = label.type == 0;
    }
    const ForceCheck check(comm, queue(), particles, TypedLaw::uniform({1e-4, 0.1}), seed);
    EXPECT_EQ(check.size(), 4096);
    return check.measure(particles);
  };
  const Communicator alone(MPI_COMM_SELF);
  const ForceError whole = measure(alone, all, 1);
  EXPECT_LT(whole.worst, HUGE_VAL);
  EXPECT_NEAR(measure(world(), scattered(all), 1).median, whole.median, 1e-11);
  EXPECT_GT(std::abs(measure(alone, all, 2).median - whole.median), 1e-8);
}

TEST_P(ForceChecks, FindNoErrorWhenAllParticlesAreDormant) {
  Particles particles(queue(), share_of(typed_particles(3)));
  for (Label& label : queue().on_host(read_write(particles.labels))) label.dormant = true;
  const ForceCheck check(world(), queue(), particles, {}, 1);
  EXPECT_EQ(check.size(), 0);
  EXPECT_EQ(check.measure(particles).worst, 0);
}

}  // namespace
}  // namespace sparsec::test
