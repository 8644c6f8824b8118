#include "nbody/gravity/tree_gravity.hpp"

#include <numeric>

#include "tests/support/systems.hpp"

namespace sparsec {
namespace {

using test::Sampler;
using test::system_of;
using test::world;

SPARSEC_ON_EACH_BACKEND(TreeForces);

constexpr std::size_t count = 12000;
constexpr std::size_t spacing = 5;

TypedLaw softened(double length, SofteningKernel kernel = SofteningKernel::plummer) {
  return TypedLaw::uniform({1, length, kernel});
}

/// A system after its first evaluation.
struct Evaluated {
  Particles particles;
  TreeGravity gravity;

  Evaluated(Queue& queue, const std::vector<Particle>& all, const TypedLaw& law, TreeGoal goal = {})
      : particles(queue, test::scattered(all)), gravity(world(), queue, law, goal) {
    gravity.accelerate(particles, Potentials::compute);
  }
};

/// Returns the counted work per particle, in pairs.
double expect_accurate(Queue& queue, const std::vector<Particle>& all, const TypedLaw& law,
                       TreeGoal goal = {}) {
  const Evaluated run(queue, all, law, goal);
  const auto errors =
      test::compare_with_plain_sum(queue, run.particles, all, law, all.size() > 100 ? spacing : 1);
  EXPECT_LE(errors.p99, goal.accuracy);
  EXPECT_LE(errors.worst, 10 * goal.accuracy);
  EXPECT_LE(errors.worst_potential, 2 * goal.accuracy);
  // Double precision would hide a fault in single, which is to serve all but the tightest goals.
  if (!goal.precision && goal.accuracy >= 1e-5) {
    EXPECT_EQ(run.gravity.report().last.expansion.precision, Precision::float32);
  }
  return run.gravity.report().last.work / static_cast<double>(all.size());
}

/// Summing all pairs would be `count` per particle.
constexpr double usual_work = 6000;

TEST_P(TreeForces, MeetEveryAccuracyOnAPlummerSphere) {
  const auto all = system_of(count, &Sampler::plummer);
  for (const double accuracy : {1e-2, 1e-3, 1e-4, 1e-5, 1e-6}) {
    SCOPED_TRACE(accuracy);
    expect_accurate(queue(), all, softened(0), {accuracy});
  }
  for (const double accuracy : {1e-3, 1e-6}) {
    expect_accurate(queue(), all, softened(0), {accuracy, Precision::float64});
  }
}

TEST_P(TreeForces, AreAccurateInACuspAndInAThinDisk) {
  EXPECT_LT(expect_accurate(queue(), system_of(count, &Sampler::hernquist), softened(1e-4)),
            usual_work);
  EXPECT_LT(expect_accurate(queue(), system_of(count, &Sampler::thin_disk), softened(1e-3)),
            usual_work);
}

TEST_P(TreeForces, AreAccurateWithWideSoftening) {
  const auto all = system_of(count, &Sampler::plummer);
  for (const auto kernel : {SofteningKernel::plummer, SofteningKernel::spline}) {
    for (const double length : {0.05, 0.5}) {
      EXPECT_LT(expect_accurate(queue(), all, softened(length, kernel)), usual_work);
    }
  }
}

TEST_P(TreeForces, ASmallClumpFarFromTheOriginKeepsItsAccuracy) {
  const auto all = system_of(count, [](Sampler& sampler, std::size_t i) {
    return i % 2 == 0 ? sampler.plummer() : 1e-3 * sampler.plummer() + Vec3{1e6, -3e5, 10};
  });
  EXPECT_LT(expect_accurate(queue(), all, softened(0)), usual_work);
}

TEST_P(TreeForces, AreAccurateWithAFewHeavyBodies) {
  auto all = system_of(count, &Sampler::plummer);
  for (std::size_t i = 0; i < 8; ++i) all[count - 1 - spacing * i].mass = 0.2;
  EXPECT_LT(expect_accurate(queue(), all, softened(1e-3)), usual_work);

  for (std::size_t i = 0; i < 8; ++i) all[count - 1 - spacing * i].label.type = 5;
  EXPECT_LT(expect_accurate(queue(), all, {1, {0, 1e-2, 0, 0, 0, 1e-7}}), usual_work);
}

TEST_P(TreeForces, AreAccurateWithMixedSoftenings) {
  auto all = system_of(count, &Sampler::plummer);
  for (Particle& particle : all) particle.label.type = particle.id % 3;
  for (const auto kernel : {SofteningKernel::plummer, SofteningKernel::spline}) {
    EXPECT_LT(expect_accurate(queue(), all, {1, {0, 0.4, 0.1}, kernel}), 1.5 * usual_work);
  }
}

TEST_P(TreeForces, HardBinariesKeepTheirAccuracy) {
  auto all = system_of(count, &Sampler::plummer);
  Sampler sampler;
  for (std::size_t i = 0; i < count; i += 7) {
    all[i].position = all[i + 1].position + 1e-9 * sampler.direction();
  }
  expect_accurate(queue(), all, softened(0));
}

TEST_P(TreeForces, AreTheSameInAnyUnits) {
  for (const double length : {1e-25, 3e21}) {
    auto all = system_of(count / 2, &Sampler::plummer);
    for (Particle& particle : all) {
      particle.position = length * particle.position;
      particle.mass *= 2e43;
    }
    EXPECT_LT(expect_accurate(queue(), all, TypedLaw::uniform({6.7e-8, 0.01 * length})),
              usual_work);
  }
}

TEST_P(TreeForces, WorkForOneParticleOrAFew) {
  for (const std::size_t few : {1, 2, 3, 33}) {
    for (const double length : {0.0, 0.1}) {
      expect_accurate(queue(), system_of(few, &Sampler::plummer), softened(length));
    }
  }
}

TEST_P(TreeForces, ManyParticlesAtOnePointCostLittle) {
  for (const std::size_t scattered : {0, 50}) {
    const auto all = system_of(10000 + scattered, [](Sampler& sampler, std::size_t i) {
      return i < 10000 ? Vec3{0.1, 0.2, 0.3} : sampler.plummer();
    });
    for (const auto kernel : {SofteningKernel::plummer, SofteningKernel::spline}) {
      EXPECT_LT(expect_accurate(queue(), all, softened(0.01, kernel)), 1000);
    }
  }
}

TEST_P(TreeForces, ALineAndAPlaneCostLittle) {
  const auto line = [](Sampler& s, std::size_t /*i*/) { return Vec3{s.uniform(), 0, 0}; };
  const auto plane = [](Sampler& s, std::size_t /*i*/) {
    return Vec3{s.uniform(), 2, s.uniform()};
  };
  EXPECT_LT(expect_accurate(queue(), system_of(count, line), softened(0)), usual_work);
  EXPECT_LT(expect_accurate(queue(), system_of(count, plane), softened(0)), usual_work);
}

TEST_P(TreeForces, AnEscaperCostsNoMoreWork) {
  auto all = system_of(count, &Sampler::plummer);
  const double without = expect_accurate(queue(), all, softened(0));
  all.back().position = {-1e12, 3e11, 5};
  EXPECT_LT(expect_accurate(queue(), all, softened(0)), 1.15 * without);

  all = system_of(10, &Sampler::plummer);
  all.back().position = {1e12, 0, 0};
  expect_accurate(queue(), all, softened(0));
}

TEST_P(TreeForces, ACuspOverTwelveDecadesCostsLittle) {
  const auto all = system_of(count, [](Sampler& sampler, std::size_t /*i*/) {
    const double radius = std::pow(10, -12 * sampler.uniform());
    return radius * sampler.direction();
  });
  EXPECT_LT(expect_accurate(queue(), all, softened(0)), usual_work);
}

TEST_P(TreeForces, MasslessTracersFeelTheRestAndCostLittle) {
  auto all = system_of(count, &Sampler::plummer);
  for (Particle& particle : all) particle.mass *= particle.id % 4 == 0 ? 1 : 0;
  EXPECT_LT(expect_accurate(queue(), all, softened(0)), usual_work);
  for (Particle& particle : all) particle.mass = particle.id == 77 ? 1 : 0;
  EXPECT_LT(expect_accurate(queue(), all, softened(0)), 1000);
}

TEST_P(TreeForces, DoNotTightenWithoutEndWhereTheyCancel) {
  constexpr std::size_t side = 23;
  const auto all = system_of(side * side * side, [](Sampler& /*sampler*/, std::size_t i) {
    const std::array at{i % side, i / side % side, i / side / side};
    return Vec3{static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])};
  });
  EXPECT_LT(expect_accurate(queue(), all, softened(0)), usual_work);
}

TEST_P(TreeForces, DormantParticlesKeepTheirFieldsAndSaveWork) {
  auto all = system_of(count, &Sampler::plummer);
  Evaluated run(queue(), all, softened(0.01));
  const double whole_work = run.gravity.report().last.work;
  const auto is_dormant = [&](std::uint64_t id) { return norm(all[id - 1].position) > 0.5; };
  {
    const auto ids = queue().fetch(run.particles.ids);
    const auto labels = queue().on_host(read_write(run.particles.labels));
    const auto fields = queue().on_host(read_write(run.particles.fields));
    for (std::size_t i = 0; i < ids.size(); ++i) {
      labels[i].dormant = is_dormant(ids[i]);
      if (labels[i].dormant) fields[i].potential = static_cast<double>(ids[i]);
    }
  }
  for (int pass = 0; pass < 2; ++pass) run.gravity.accelerate(run.particles, Potentials::compute);

  const auto errors = test::compare_with_plain_sum(queue(), run.particles, all, softened(0.01));
  EXPECT_GT(errors.compared, 500);
  EXPECT_LT(errors.p99, 1e-3);
  EXPECT_LT(run.gravity.report().last.work, 0.4 * whole_work);
  const auto ids = queue().fetch(run.particles.ids);
  const auto fields = queue().fetch(run.particles.fields);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ASSERT_EQ(fields[i].potential == static_cast<double>(ids[i]), is_dormant(ids[i]));
  }
}

TEST_P(TreeForces, ParticlesStayWholeAndTheWorkEvenAsTheyMove) {
  auto all = system_of(count, &Sampler::hernquist);
  for (Particle& particle : all) particle.velocity = 3 * particle.position;
  Evaluated run(queue(), all, softened(1e-3));
  for (Body& body : queue().on_host(read_write(run.particles.bodies))) {
    std::swap(body.position.x, body.position.z);
  }
  for (int pass = 0; pass < 3; ++pass) run.gravity.accelerate(run.particles, Potentials::compute);
  EXPECT_LT(run.gravity.report().last.imbalance, 1.1);

  const auto ids = queue().fetch(run.particles.ids);
  const auto bodies = queue().fetch(run.particles.bodies);
  const auto velocities = queue().fetch(run.particles.velocities);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    EXPECT_EQ(bodies[i].position.x, all[ids[i] - 1].position.z);
    EXPECT_EQ(velocities[i], all[ids[i] - 1].velocity);
  }
  std::vector<std::uint64_t> everyone = world().gather_lists(ids);
  std::ranges::sort(everyone);
  std::vector<std::uint64_t> expected(count);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(everyone, expected);
}

TEST_P(TreeForces, ACheckRedoesAnEvaluationThatFails) {
  Evaluated run(queue(), system_of(count, &Sampler::ball), softened(1e-3));
  auto flat = system_of(count, &Sampler::ball);
  for (Particle& particle : flat) particle.position.z = 0;
  for (Body& body : queue().on_host(read_write(run.particles.bodies))) body.position.z = 0;
  run.gravity.accelerate(run.particles, Potentials::skip);
  EXPECT_EQ(run.gravity.report().failed_checks, 1);
  EXPECT_LT(test::compare_with_plain_sum(queue(), run.particles, flat, softened(1e-3), spacing).p99,
            1e-3);
}

TEST_P(TreeForces, AreAccurateJustAfterACloseEncounter) {
  auto all = system_of(count, &Sampler::plummer);
  const TypedLaw law{1, {0, 0.01, 0, 0, 0, 0.001}};
  const TreeGoal goal{1e-5};
  all[count - 1] = {count, {0.5, 0, 0}, 0.01, {}, {5}};
  all[count - 1 - spacing] = {count - spacing, {0.5, 0.001, 0}, 0.01, {}, {5}};
  Evaluated run(queue(), all, law, goal);

  all.back().position.y = -0.3;
  for (Body& body : queue().on_host(read_write(run.particles.bodies))) {
    if (body.position == Vec3{0.5, 0, 0}) body.position = all.back().position;
  }
  run.gravity.accelerate(run.particles, Potentials::compute);
  EXPECT_EQ(run.gravity.report().repeats, 1);
  EXPECT_LT(test::compare_with_plain_sum(queue(), run.particles, all, law, spacing).worst,
            10 * goal.accuracy);
}

TEST_P(TreeForces, AllocateNothingOnceWarm) {
  Evaluated run(queue(), system_of(count, &Sampler::plummer), softened(0.01));
  for (int pass = 0; pass < 4; ++pass) run.gravity.accelerate(run.particles, Potentials::skip);
  const std::size_t before = queue().pool().allocations();
  for (int pass = 0; pass < 2; ++pass) run.gravity.accelerate(run.particles, Potentials::skip);
  EXPECT_EQ(queue().pool().allocations(), before);
}

TEST_P(TreeForces, CopyOnlyScalarsBetweenChecks) {
  if (queue().worker() != Worker::cuda || world().size() > 1) GTEST_SKIP() << "for a lone GPU";
  Evaluated run(queue(), system_of(count, &Sampler::plummer), softened(0.01));
  const Traffic& traffic = queue().profile().traffic;
  const auto copied = [&] { return traffic.bytes_to_device + traffic.bytes_to_host; };
  for (int pass = 0; pass < 20; ++pass) {
    const auto checks = run.gravity.report().checks;
    const std::uint64_t before = copied();
    run.gravity.accelerate(run.particles, Potentials::skip);
    EXPECT_LT(copied() - before, run.gravity.report().checks == checks ? 400 : 1 << 20);
  }
  EXPECT_LT(run.gravity.report().checks, 5);
}

TEST_P(TreeForces, HaveTheSameBitsEveryTime) {
  const auto all = system_of(count, &Sampler::hernquist);
  const auto bytes = [&] {
    const Evaluated run(queue(), all, softened(0));
    const auto view = std::as_bytes(queue().fetch(run.particles.fields));
    return std::vector(view.begin(), view.end());
  };
  const auto first = bytes();
  EXPECT_TRUE(first == bytes());
}

}  // namespace
}  // namespace sparsec
