#include "sparse/krylov/cg.hpp"

#include <numbers>

#include "sparse/models/model.hpp"
#include "sparse/preconditioners/jacobi.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

template <class T>
LinearSystem<T> system_of(MatrixRows<T> matrix, std::vector<T> rhs) {
  std::vector<T> zeros(rhs.size());
  return {std::move(matrix), {1, std::move(rhs)}, {1, std::move(zeros)}};
}

/// Its solution is all ones.
template <class T>
LinearSystem<T> poisson_system(const Grid& grid, T factor = 1) {
  MatrixRows<T> matrix = model_matrix<T>(world(), {"poisson", grid});
  for (T& value : matrix.values) value *= factor;
  return system_of(matrix, row_sums(matrix));
}

/// The second difference on a line, with `end` on the diagonal of its first and last row.
MatrixRows<double> line_matrix(GlobalIndex rows, double end) {
  std::vector<Entry<double>> entries;
  for (GlobalIndex row = 0; row < rows; ++row) {
    entries.push_back({row, row, row == 0 || row == rows - 1 ? end : 2});
    if (row > 0) entries.insert(entries.end(), {{row, row - 1, -1}, {row - 1, row, -1}});
  }
  return assemble(world(), rows, share_of(entries));
}

template <class T>
struct Solved {
  SolverStatus status;
  std::int64_t iterations;
  Residuals residuals;
  std::vector<T> x;
  std::optional<double> condition;
};

struct Terms {
  Tolerance tolerance{1e-10};
  bool jacobi = true;
  std::int64_t batch = 1000;
};

template <class T>
Solved<T> solve(Queue& queue, const LinearSystem<T>& system, const Terms& terms = {}) {
  CsrMatrix<T> matrix(world(), queue, system.matrix);
  Referee<T> referee(world(), queue, matrix, system, terms.tolerance);
  ConjugateGradient<T> cg(
      world(), queue, matrix, referee, referee.initial_guess(system.initial.values),
      terms.jacobi ? std::optional(inverse_diagonal(system.matrix)) : std::nullopt);
  while (cg.status() == SolverStatus::running && cg.iteration() < 600) cg.advance(terms.batch);
  return {cg.status(), cg.iteration(), referee.best_residuals(),
          world().gather_lists<T>(referee.solution()), cg.condition_estimate()};
}

using ::testing::DoubleNear;
using ::testing::Each;

SPARSEC_ON_EACH_BACKEND(Cg);

TEST_P(Cg, FindsAKnownSolutionWithEitherPreconditionerAndEitherSign) {
  for (const bool jacobi : {false, true}) {
    for (const double sign : {1, -1}) {
      const auto solved =
          solve(queue(), poisson_system<double>({19, 17, 13}, sign), {.jacobi = jacobi});
      EXPECT_EQ(solved.status, SolverStatus::converged);
      EXPECT_THAT(solved.x, Each(DoubleNear(1, 1e-8)));
    }
  }
}

TEST_P(Cg, WorksInSinglePrecision) {
  const auto solved = solve(queue(), poisson_system<float>({12, 11, 10}), {.tolerance = {1e-5}});
  EXPECT_EQ(solved.status, SolverStatus::converged);
  EXPECT_THAT(solved.x, Each(::testing::FloatNear(1, 1e-3F)));
}

TEST_P(Cg, NeedsNoMoreIterationsThanRowsEvenOnMoreRanks) {
  const auto solved = solve(queue(), system_of(line_matrix(3, 2), share_of<double>({1, 2, 3})));
  EXPECT_LE(solved.iterations, 3);
  EXPECT_THAT(solved.x, ::testing::Pointwise(DoubleNear(1e-12), {2.5, 4.0, 3.5}));
}

TEST_P(Cg, TheBitsDoNotDependOnTheBatchLength) {
  const auto system = poisson_system<double>({40, 9, 8});
  const auto whole = solve(queue(), system);
  for (const std::int64_t batch : {1, 11}) {
    const auto pieces = solve(queue(), system, {.batch = batch});
    EXPECT_EQ(pieces.iterations, whole.iterations);
    EXPECT_EQ(pieces.x, whole.x);
  }
}

TEST_P(Cg, EstimatesTheConditionNumberOfTheLaplacian) {
  std::vector<double> rhs(50);
  rhs[0] = 1;
  const auto solved = solve(queue(), system_of(line_matrix(50, 2), share_of(rhs)));
  const double exact = std::pow(std::tan(std::numbers::pi / 102), -2);
  EXPECT_NEAR(solved.condition.value_or(0) / exact, 1, 1e-4);
}

TEST_P(Cg, PenaltyRowsDoNotFakeConvergence) {
  for (const double penalty : {1e12, 1e30}) {
    std::vector<double> rhs(41);
    rhs.back() = 40 * penalty;
    const auto solved = solve(queue(), system_of(line_matrix(41, penalty), share_of(rhs)));
    EXPECT_EQ(solved.status, SolverStatus::converged);
    for (int row = 0; row < 41; ++row) EXPECT_NEAR(solved.x[row], row, 1e-6);
  }
}

TEST_P(Cg, AToleranceOutOfReachEndsWithTheBestIterate) {
  auto system = poisson_system<double>({7, 6, 5});
  std::ranges::fill(system.rhs.values, 0.1);
  const auto solved = solve(queue(), system, {.tolerance = {1e-18}});
  EXPECT_EQ(solved.status, SolverStatus::stagnated);
  EXPECT_LT(solved.residuals.plain, 1e-14);
}

TEST_P(Cg, AnIndefiniteMatrixIsNamed) {
  const auto solved = solve(queue(), system_of(line_matrix(9, -1), share_of(std::vector(9, 1.0))));
  EXPECT_EQ(solved.status, SolverStatus::indefinite);
}

TEST_P(Cg, ASingularSystemConvergesOnlyIfItIsConsistent) {
  std::vector<double> rhs(30);
  rhs[3] = 1;
  const auto impossible = solve(queue(), system_of(line_matrix(30, 1), share_of(rhs)));
  EXPECT_NE(impossible.status, SolverStatus::converged);
  EXPECT_TRUE(std::ranges::all_of(impossible.x, [](double x) { return std::isfinite(x); }));
  rhs[20] = -1;
  EXPECT_EQ(solve(queue(), system_of(line_matrix(30, 1), share_of(rhs))).status,
            SolverStatus::converged);
}

TEST_P(Cg, TheSizeOfTheRightHandSideMakesNoDifference) {
  for (const double size : {0.0, 1e-200, 1e200}) {
    auto system = poisson_system<double>({5, 4, 3});
    for (double& value : system.rhs.values) value *= size;
    const auto solved = solve(queue(), system);
    EXPECT_EQ(solved.status, SolverStatus::converged);
    EXPECT_THAT(solved.x, Each(DoubleNear(size, 1e-8 * size)));
  }
}

}  // namespace
}  // namespace sparsec::test
