#include "sparsec/gravity_solver.hpp"

#include "tests/api/caller.hpp"
#include "tests/support/plain_gravity.hpp"

namespace sparsec::test {
namespace {

using ::testing::HasSubstr;

class LibraryGravity : public AsCaller {
 protected:
  /// Gives the solver this rank's share of the bodies, and compares with a plain sum.
  FieldErrors errors_of(GravitySolver& solver, const std::vector<Body>& bodies,
                        const ForceLaw& law) {
    const Partition split = uneven_split(std::ssize(bodies));
    std::vector<double> positions;
    std::vector<double> masses;
    for (GlobalIndex i = split.begin(world().rank()); i < split.end(world().rank()); ++i) {
      const auto& [r, mass] = bodies[i];
      positions.insert(positions.end(), {r.x, r.y, r.z});
      masses.push_back(mass);
    }
    const auto accelerations = array_of(positions);
    const auto potentials = array_of(masses);
    solver.accelerate(array_of(positions), array_of(masses), accelerations, potentials);

    const std::vector<double> a = elements_of(accelerations);
    std::vector<Field> fields;
    for (const double potential : elements_of(potentials)) {
      const std::size_t at = 3 * fields.size();
      fields.push_back({{a[at], a[at + 1], a[at + 2]}, potential});
    }
    return compare_with_plain_sum(bodies, world().gather_lists<Field>(fields), law);
  }
};
SPARSEC_AS_EACH_CALLER(LibraryGravity);

TEST_P(LibraryGravity, DirectSumEqualsThePlainOne) {
  GravitySolver solver(
      world().handle(),
      {.gravitational_constant = 3, .softening = 0.1, .kernel = "spline", .context = context()});
  for (const std::size_t count : {1, 2, 333}) {
    EXPECT_LT(errors_of(solver, random_bodies(count), {3, 0.1, SofteningKernel::spline}).worst,
              1e-12);
  }
  const ForceReport report = solver.measure_error();
  EXPECT_EQ(report.method, "direct");
  EXPECT_EQ(report.device, context().device);
  EXPECT_LT(report.worst, 1e-12);
}

TEST_P(LibraryGravity, DirectSumFollowsPositionsAndMassesThatChange) {
  GravitySolver solver(world().handle(), {.softening = 0.1, .context = context()});
  std::vector<Body> bodies = random_bodies(333);
  const auto expect_exact = [&] { EXPECT_LT(errors_of(solver, bodies, {1, 0.1}).worst, 1e-12); };
  expect_exact();
  // Massless particles are set apart and do not meet, which must not outlast their being so.
  for (std::size_t i = 0; i < bodies.size(); i += 2) bodies[i].mass = 0;
  expect_exact();
  for (Body& body : bodies) body.position.x += 0.05 * body.position.y;
  expect_exact();
  bodies.back().mass = 1;
  expect_exact();
}

TEST_P(LibraryGravity, TreeKeepsItsAccuracyWhileParticlesMoveAndChange) {
  GravitySolver solver(world().handle(),
                       {.method = "tree", .softening = 0.01, .context = context()});
  std::vector<Body> bodies = random_bodies(3000);
  for (int step = 0; step < 2; ++step) {
    EXPECT_LT(errors_of(solver, bodies, {1, 0.01}).p99, 1.3e-3);
    for (Body& body : bodies) body.position.x += 0.05 * body.position.y;
  }
  std::ranges::reverse(bodies);
  EXPECT_LT(errors_of(solver, bodies, {1, 0.01}).p99, 1.3e-3);
  EXPECT_LT(errors_of(solver, random_bodies(2500, 2), {1, 0.01}).p99, 1.3e-3);
  const ForceReport report = solver.measure_error();
  EXPECT_EQ(report.method, "tree");
  EXPECT_GT(report.p99, 1e-8);
  EXPECT_LT(report.p99, 1e-3);
}

TEST_P(LibraryGravity, BadParticlesAreNamedOnAllRanksAndDoNoLastingHarm) {
  for (const char* method : {"direct", "tree"}) {
    GravitySolver solver(world().handle(), {.method = method, .context = context()});
    const auto refusal = [&](const auto& spoil) {
      std::vector<Body> bodies = random_bodies(200);
      spoil(bodies);
      return refusal_of([&] { errors_of(solver, bodies, {}); });
    };
    EXPECT_THAT(refusal([](auto& bodies) { bodies[7].mass = -1; }), HasSubstr("particle 7"));
    EXPECT_THAT(refusal([](auto& bodies) { bodies[9].position.y = NAN; }), HasSubstr("particle 9"));
    EXPECT_THAT(refusal([](auto& bodies) { bodies[199] = bodies[4]; }), HasSubstr("4 and 199"))
        << method;
    EXPECT_LT(errors_of(solver, random_bodies(200), {}).p99, 1.3e-3);
  }
}

TEST(Library, GravityRefusesWhatItCannotDo) {
  const auto refusal = [](const GravitySolverOptions& options) {
    return refusal_of([&] { const GravitySolver solver(world().handle(), options); });
  };
  EXPECT_THAT(refusal({.method = "tree", .kernel = "additive"}), HasSubstr("additive"));
  EXPECT_THAT(refusal({.softening = -1}), HasSubstr("softening"));
  EXPECT_THAT(refusal({.accuracy = 0.5}), HasSubstr("accuracy"));

  GravitySolver solver(world().handle());
  std::vector<double> three(3);
  EXPECT_THAT(refusal_of([&] { solver.accelerate(three, three, three); }),
              HasSubstr("positions has 3 elements, but needs 9"));
  EXPECT_THAT(refusal_of([&] { std::ignore = solver.measure_error(); }), HasSubstr("accelerate"));
}

}  // namespace
}  // namespace sparsec::test
