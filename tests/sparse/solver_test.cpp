#include "sparse/solver/solver.hpp"

#include <numbers>

#include "tests/support/matrices.hpp"

namespace sparsec::test {
namespace {

using enum SolverStatus;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::HasSubstr;

template <class T>
struct Solved {
  SolverStatus status;
  std::int64_t iterations;
  Residuals residuals;
  DenseRows<T> x;
  std::optional<double> condition;
  std::string story;
};

SolverOptions by(const std::string& method, const std::string& preconditioner = "jacobi",
                 double rtol = 1e-10) {
  return {.choice = {method, preconditioner}, .tolerance = {rtol}, .max_iterations = 5000};
}

template <class T>
Solved<T> solve(Queue& queue, const std::vector<Entry<T>>& entries, const DenseRows<T>& b,
                const SolverOptions& options, std::int64_t batch = 1000) {
  const MatrixRows<T> rows = assemble(world(), b.size(), share_of(entries));
  const DenseRows<T> zeros{b.width, std::vector<T>(rows.size() * b.width)};
  Log silent;
  Solver<T> solver(world(), queue, silent, {rows, share_of(b), zeros}, examine(world(), rows),
                   {rows.first_row, rows.size()}, options);
  solver.start();
  while (solver.status() == running && solver.iteration() < options.max_iterations)
    solver.advance(batch);
  solver.settle();
  return {solver.status(),
          solver.iteration(),
          solver.referee().worst(),
          {b.width, world().gather_lists<T>(solver.solution().values)},
          solver.condition_estimate(),
          solver.strategy().story()};
}

/// Solves for right-hand sides that were made from known solutions, of which the second is zero.
template <class T>
Solved<T> expect_known_solution(Queue& queue, const std::vector<Entry<T>>& entries,
                                GlobalIndex rows, std::size_t count, SolverOptions options) {
  SCOPED_TRACE(
      fmt::format("{}, {} vectors of {} bytes", describe(options.choice), count, sizeof(T)));
  std::mt19937 random(5);
  DenseRows<T> x = small_numbers<T>(rows, count, random);
  for (GlobalIndex row = 0; row < rows && count > 1; ++row) x(row, 1) = 0;
  if (std::is_same_v<T, float>) options.tolerance.relative = 1e-5;
  const Solved<T> solved = solve(queue, entries, plain_product(entries, x), options);
  EXPECT_EQ(solved.status, converged);
  EXPECT_LT(largest_difference(solved.x, x), 2000 * options.tolerance.relative);
  return solved;
}

template <class T>
T off_diagonal() {
  if constexpr (is_complex<T>) return {-0.6, 0.8};
  return -1;
}

/// The second difference on a line, with `end` on the diagonal of its first and last row.
std::vector<Entry<double>> line(GlobalIndex rows, double end) {
  auto entries = grid_entries<double>(rows, 1, 2);
  for (auto& [row, column, value] : entries) {
    if (row == column && (row == 0 || row == rows - 1)) value = end;
  }
  return entries;
}

DenseRows<double> spike(std::size_t rows, std::size_t row, double height = 1) {
  DenseRows<double> b{1, std::vector<double>(rows)};
  b(row, 0) = height;
  return b;
}

constexpr std::array krylov_methods{"cg", "minres", "bicgstab", "gmres"};

SPARSEC_ON_EACH_BACKEND(Solve);

TEST_P(Solve, EachMethodAndPreconditionerFindsKnownSolutionsOfAHermitianSystem) {
  for_each_scalar([&]<class T>() {
    const auto entries = grid_entries<T>(6, 10, 5, off_diagonal<T>(), conjugate(off_diagonal<T>()));
    for (const char* method : krylov_methods) {
      expect_known_solution(queue(), entries, 60, 1, by(method, "jacobi"));
      for (const char* preconditioner : {"none", "point-block-jacobi", "ilu0"}) {
        SolverOptions options = by(method, preconditioner);
        options.format.block = {3, 3};
        options.restart = 11;
        expect_known_solution(queue(), entries, 60, 3, options);
      }
    }
  });
}

TEST_P(Solve, TheGeneralMethodsSolveANonsymmetricSystem) {
  for_each_scalar([&]<class T>() {
    const auto entries = grid_entries<T>(13, 9, 7, off_diagonal<T>(), -2);
    for (const SolverOptions& options :
         {by("bicgstab"), by("gmres", "ilu0"), by("direct", "none")}) {
      expect_known_solution(queue(), entries, 13 * 9, 3, options);
    }
  });
}

TEST_P(Solve, ANegativeDefiniteMatrixSuitsCgAndAnIndefiniteOneMinres) {
  for (const char* preconditioner : {"jacobi", "ilu0"}) {
    expect_known_solution(queue(), grid_entries<double>(9, 8, -4, 1, 1), 72, 1,
                          by("cg", preconditioner));
  }
  const auto indefinite_entries = grid_entries<double>(9, 8, 3);
  expect_known_solution(queue(), indefinite_entries, 72, 1, by("minres"));
  EXPECT_EQ(solve(queue(), indefinite_entries, spike(72, 3), by("cg")).status, indefinite);
}

TEST_P(Solve, ThreeRowsNeedNoMoreThanThreeIterationsEvenOnMoreRanks) {
  for (const char* method : {"cg", "minres", "bicgstab", "gmres", "direct"}) {
    const auto solved = solve<double>(queue(), line(3, 2), {1, {1, 2, 3}}, by(method, "none"));
    EXPECT_LE(solved.iterations, 3) << method;
    EXPECT_THAT(solved.x.values, ::testing::Pointwise(DoubleNear(1e-12), {2.5, 4.0, 3.5}))
        << method;
  }
}

TEST_P(Solve, FullGmresKeepsPaceWithMinresWhoseResidualsItShares) {
  SolverOptions options = by("gmres", "none", 1e-12);
  options.restart = 200;
  const auto entries = grid_entries<double>(17, 15, 4);
  EXPECT_NEAR(solve(queue(), entries, spike(255, 20), options).iterations,
              solve(queue(), entries, spike(255, 20), by("minres", "none", 1e-12)).iterations, 2);
}

TEST_P(Solve, TheBitsDoNotDependOnTheBatchLength) {
  std::mt19937 random(1);
  const auto b = small_numbers<double>(270, 2, random);
  for (const char* method : krylov_methods) {
    const auto entries = grid_entries<double>(135, 2, 3.01);
    const auto whole = solve(queue(), entries, b, by(method));
    const auto pieces = solve(queue(), entries, b, by(method), 11);
    EXPECT_EQ(pieces.iterations, whole.iterations) << method;
    EXPECT_EQ(pieces.x.values, whole.x.values) << method;
  }
}

TEST_P(Solve, CgEstimatesTheConditionNumberOfTheLaplacian) {
  const auto solved = solve(queue(), line(50, 2), spike(50, 0), by("cg"));
  EXPECT_NEAR(solved.condition.value_or(0) / std::pow(std::tan(std::numbers::pi / 102), -2), 1,
              1e-4);
}

TEST_P(Solve, PenaltyRowsDoNotFakeConvergence) {
  for (const char* method : {"cg", "minres", "bicgstab", "gmres", "direct"}) {
    for (const double penalty : {1e12, 1e30}) {
      const auto solved =
          solve(queue(), line(21, penalty), spike(21, 20, 20 * penalty), by(method));
      EXPECT_EQ(solved.status, converged) << method << penalty;
      for (int row = 0; row < 21; ++row) EXPECT_NEAR(solved.x(row, 0), row, 1e-6) << method;
    }
  }
}

TEST_P(Solve, RowsAndColumnsOfVeryDifferentSizesAreSolvedAsFastAsEvenOnes) {
  for (const auto& [preconditioner, column_step] : {std::pair{"none", 1.0}, {"ilu0", 1e3}}) {
    auto entries = grid_entries<double>(8, 8, 7, -1, -2);
    DenseRows<double> x{1};
    for (int row = 0; row < 64; ++row) x.values.push_back(std::pow(column_step, -(row % 5)));
    for (auto& [row, column, value] : entries) value *= std::pow(10, row % 7) / x(column, 0);
    const auto solved =
        solve(queue(), entries, plain_product(entries, x), by("gmres", preconditioner));
    EXPECT_EQ(solved.status, converged);
    EXPECT_LT(solved.iterations, 60);
    for (int row = 0; row < 64; ++row) EXPECT_NEAR(solved.x(row, 0) / x(row, 0), 1, 1e-4);
  }
}

TEST_P(Solve, AToleranceOutOfReachEndsWithTheBestIterate) {
  for (const char* method : {"cg", "minres", "bicgstab", "gmres", "direct"}) {
    const auto solved = solve(queue(), grid_entries<double>(7, 6, 4.3), spike(42, 9, 0.1),
                              by(method, "jacobi", 1e-18));
    EXPECT_EQ(solved.status, out_of_reach) << method;
    EXPECT_LT(solved.residuals.plain, 1e-14) << method;
  }
}

TEST_P(Solve, ASingularSystemConvergesOnlyIfItIsConsistent) {
  for (const char* method : {"cg", "minres", "direct", "auto"}) {
    DenseRows<double> b = spike(20, 3);
    SolverOptions options = by(method, "auto");
    options.max_iterations = 400;
    const auto impossible = solve(queue(), line(20, 1), b, options);
    EXPECT_NE(impossible.status, converged) << method;
    EXPECT_TRUE(
        std::ranges::all_of(impossible.x.values, [](double x) { return std::isfinite(x); }));
    b(15, 0) = -1;
    EXPECT_EQ(solve(queue(), line(20, 1), b, options).status, converged) << method;
  }
}

TEST_P(Solve, TheSizeOfTheRightHandSideMakesNoDifference) {
  const auto entries = grid_entries<double>(5, 4, 4);
  for (const double size : {0.0, 1e-200, 1e200}) {
    const auto solved = solve(queue(), entries,
                              plain_product<double>(entries, {1, std::vector(20, size)}), by("cg"));
    EXPECT_EQ(solved.status, converged);
    EXPECT_THAT(solved.x.values, Each(DoubleNear(size, 1e-8 * size)));
  }
}

TEST_P(Solve, BreakdownAndStagnationAreNamed) {
  // A quarter turn takes every vector to one that is orthogonal to it.
  const std::vector<Entry<double>> turn{{0, 1, 1}, {1, 0, -1}};
  EXPECT_EQ(solve(queue(), turn, spike(2, 0), by("bicgstab", "none")).status, breakdown);
  SolverOptions options = by("gmres", "none");
  options.restart = 1;
  EXPECT_EQ(solve(queue(), turn, spike(2, 0), options).status, stagnated);
}

TEST_P(Solve, AutoFallsBackWithinAFewHundredIterations) {
  const auto slow = solve(queue(), line(4000, 2), spike(4000, 0), by("auto", "auto", 1e-8));
  EXPECT_EQ(slow.status, converged);
  EXPECT_LT(slow.iterations, 520);
  EXPECT_THAT(slow.story, HasSubstr("cg with jacobi; that stalled, so the direct solve"));

  const auto fixed =
      solve(queue(), grid_entries<double>(9, 8, 3), spike(72, 3), by("auto", "jacobi"));
  EXPECT_EQ(fixed.status, converged);
  EXPECT_THAT(fixed.story, HasSubstr("indefinite or singular, so minres with jacobi"));
}

}  // namespace
}  // namespace sparsec::test
