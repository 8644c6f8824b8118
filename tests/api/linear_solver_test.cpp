#include "sparsec/linear_solver.hpp"

#include <omp.h>

#include <cfenv>

#include "tests/api/caller.hpp"

namespace sparsec::test {
namespace {

using ::testing::HasSubstr;

/// This rank's rows of the five-point stencil on a square, with `diagonal` in the middle. The
/// columns of a row fall, and the diagonal entry comes in two halves.
template <class T, class Index = int>
struct Square {
  static constexpr int side = 30;
  static constexpr int size = side * side;

  explicit Square(T diagonal, const Partition& split = uneven_split(size),
                  int rank = world().rank())
      : first(split.begin(rank)), end(split.end(rank)) {
    const auto add = [&](bool is_inside, GlobalIndex column, T value) {
      if (!is_inside) return;
      columns.push_back(static_cast<Index>(column));
      values.push_back(value);
    };
    for (GlobalIndex row = first; row < end; ++row) {
      add(row + side < size, row + side, -1);
      add(row % side < side - 1, row + 1, -1);
      add(true, row, diagonal / T(2));
      add(row % side > 0, row - 1, -1);
      add(row >= side, row - side, -1);
      add(true, row, diagonal / T(2));
      starts.push_back(static_cast<Index>(columns.size()));
    }
  }

  static T exact(GlobalIndex row, int wave) { return T(1 + std::sin(0.01 * wave * row)); }

  std::vector<T> rhs(int wave) const {
    std::vector<T> b(end - first);
    for (std::size_t i = 0; i < b.size(); ++i) {
      for (Index k = starts[i]; k < starts[i + 1]; ++k) b[i] += values[k] * exact(columns[k], wave);
    }
    return b;
  }

  double error_of(const std::vector<T>& x, int wave) const {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += std::norm(x[i] - exact(first + i, wave));
    return std::sqrt(sum / size);
  }

  std::vector<T> zeros() const { return std::vector<T>(end - first); }

  LinearSolver<T> solver(const LinearSolverOptions& options = {},
                         MPI_Comm comm = world().handle()) const {
    return {comm, starts, columns, values, options};
  }

  GlobalIndex first;
  GlobalIndex end;
  std::vector<Index> starts{0};
  std::vector<Index> columns;
  std::vector<T> values;
};

using LibrarySolver = AsCaller;
SPARSEC_AS_EACH_CALLER(LibrarySolver);

TEST_P(LibrarySolver, SolvesManyTimesAfterOneSetUp) {
  const Square<double> a(4);
  for (const auto& [method, preconditioner] :
       {std::pair{"auto", "auto"}, {"cg", "amg"}, {"gmres", "ilu0"}, {"direct", "auto"}}) {
    LinearSolver<double> solver(
        world().handle(), array_of(a.starts), array_of(a.columns), array_of(a.values),
        {.method = method, .preconditioner = preconditioner, .rtol = 1e-11, .context = context()});
    for (const int wave : {1, 7}) {
      const auto x = array_of(a.zeros());
      const SolveReport report = solver.solve(array_of(a.rhs(wave)), x);
      EXPECT_TRUE(report.converged) << report.failure;
      EXPECT_LT(report.residual, 1e-11);
      EXPECT_EQ(report.device, context().device);
      EXPECT_LT(a.error_of(elements_of(x), wave), 1e-8) << method;
      EXPECT_EQ(solver.solve(array_of(a.rhs(wave)), x).iterations, 0) << method;
    }
  }
}

TEST_P(LibrarySolver, TakesFloatsAndComplexNumbersAndLongIndices) {
  const auto check = [&]<class T>(T diagonal, double tolerance) {
    const Square<T, std::int64_t> a(diagonal);
    const auto x = array_of(a.zeros());
    EXPECT_TRUE(a.solver({.context = context()}).solve(array_of(a.rhs(3)), x).converged);
    EXPECT_LT(a.error_of(elements_of(x), 3), tolerance);
  };
  check(5.0F, 1e-4);
  check(std::complex<double>(4, 1), 1e-7);
}

TEST_P(LibrarySolver, NewValuesAreSolvedWithOrWithoutANewPreconditioner) {
  auto solver = Square<double>(4).solver({.preconditioner = "amg", .context = context()});
  using enum Preconditioning;
  for (const auto& [diagonal, preconditioning] :
       {std::pair{4.01, keep}, {4.1, keep}, {9.0, rebuild}, {9.5, keep}, {-6.0, keep}}) {
    const Square<double> a(diagonal);
    solver.update_values(array_of(a.values), preconditioning);
    const auto x = array_of(a.zeros());
    EXPECT_TRUE(solver.solve(array_of(a.rhs(2)), x).converged);
    EXPECT_LT(a.error_of(elements_of(x), 2), 1e-5) << diagonal;
  }
}

TEST_P(LibrarySolver, AKeptPreconditionerThatFailsIsReplaced) {
  auto solver = Square<double>(9).solver({.context = context()});
  const Square<double> indefinite(1.234);
  solver.update_values(array_of(indefinite.values), Preconditioning::keep);
  const auto x = array_of(indefinite.zeros());
  const SolveReport report = solver.solve(array_of(indefinite.rhs(2)), x);
  EXPECT_TRUE(report.converged) << report.failure;
  EXPECT_NE(report.method, "cg");
  EXPECT_LT(indefinite.error_of(elements_of(x), 2), 1e-4);
}

TEST_P(LibrarySolver, AFailedSolveGivesItsBestIterateAndSaysWhy) {
  const Square<double> a(4.5);
  const auto x = array_of(std::vector<double>(a.zeros().size(), NAN));
  const SolveReport report = a.solver({.method = "cg", .max_iterations = 5, .context = context()})
                                 .solve(array_of(a.rhs(1)), x);
  EXPECT_FALSE(report.converged);
  EXPECT_EQ(report.iterations, 5);
  EXPECT_THAT(report.failure, HasSubstr("(max_iterations)"));
  EXPECT_LT(a.error_of(elements_of(x), 1), 0.1);
}

TEST(Library, ARightHandSideWithoutASolutionDoesNotSpoilTheNext) {
  // With walls that let nothing out, each row sums to zero, and so must b.
  Square<double> a(4);
  for (std::size_t i = 0; i + 1 < a.starts.size(); ++i) {
    a.values[a.starts[i + 1] - 1] -= 6 - (a.starts[i + 1] - a.starts[i]);
  }
  auto solver = a.solver({.max_iterations = 400});
  const auto solve = [&](const std::vector<double>& b) {
    std::vector<double> x = a.zeros();
    return solver.solve(b, x);
  };
  const SolveReport before = solve(a.rhs(1));
  const SolveReport failed = solve(std::vector<double>(a.zeros().size(), 1));
  const SolveReport after = solve(a.rhs(1));
  EXPECT_FALSE(failed.converged);
  EXPECT_NE(failed.method, before.method);
  EXPECT_TRUE(after.converged);
  EXPECT_EQ(after.method, before.method);
  EXPECT_EQ(after.iterations, before.iterations);
}

TEST(Library, WorksForACallerThatTrapsFloatingPointExceptions) {
  constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
  const Square<double> a(4);
  std::vector<double> x = a.zeros();
  std::feclearexcept(FE_ALL_EXCEPT);
  if (feenableexcept(traps) < 0) GTEST_SKIP() << "this processor has no traps";
  EXPECT_TRUE(a.solver({.context = {"cpu", 1}}).solve(a.rhs(1), x).converged);
  EXPECT_EQ(fedisableexcept(traps), traps);
}

TEST(Library, EachGroupOfRanksSolvesItsOwnSystem) {
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(world().handle(), world().rank() % 2, 0, &group);
  {
    const Communicator ranks(group);
    const Square<double> a(5 + world().rank() % 2, Partition::even(900, ranks.size()),
                           ranks.rank());
    std::vector<double> x = a.zeros();
    EXPECT_TRUE(a.solver({}, group).solve(a.rhs(1), x).converged);
    EXPECT_LT(a.error_of(x, 1), 1e-7);
  }
  MPI_Comm_free(&group);
}

TEST(Library, TakesBlocksAsFortranHoldsThem) {
  // Each rank has the block [[2, 1], [0, 4]].
  const std::vector<int> starts{1, 2};
  const std::vector<int> columns{world().rank() + 1};
  const std::vector<double> values{2, 0, 1, 4};
  LinearSolver<double> solver(world().handle(), starts, columns, values,
                              {.layout = {1, 2, 2, true}});
  std::vector<double> x(2);
  EXPECT_TRUE(solver.solve(std::vector<double>{5, 12}, x).converged);
  EXPECT_NEAR(x[0], 1, 1e-8);
  EXPECT_NEAR(x[1], 3, 1e-8);
}

TEST(Library, PrintsOnlyWhenAskedAndLeavesTheCallersThreads) {
  const Square<double> a(4);
  std::vector<double> x = a.zeros();
  const int threads = omp_get_max_threads();
  const auto solve = [&](std::FILE* log) {
    ::testing::internal::CaptureStdout();
    ::testing::internal::CaptureStderr();
    std::ignore = a.solver({.context = {"cpu", threads + 1, log}}).solve(a.rhs(1), x);
    return ::testing::internal::GetCapturedStdout() + ::testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(solve(nullptr), "");
  EXPECT_EQ(solve(stdout).empty(), !world().is_root());
  EXPECT_EQ(omp_get_max_threads(), threads);
}

TEST(Library, OneRanksBadRowsAreRefusedOnAll) {
  const auto refusal = [](const auto& spoil, const LinearSolverOptions& options = {}) {
    Square<double> a(4);
    if (world().is_root()) spoil(a);
    return refusal_of([&] { a.solver(options); });
  };
  EXPECT_THAT(refusal([](auto& a) { a.columns[3] = 900; }), HasSubstr("rank 0: column 900"));
  EXPECT_THAT(refusal([](auto& a) { a.values[8] = NAN; }), HasSubstr("8 is not finite"));
  EXPECT_THAT(refusal([](auto& a) { a.values[2] = -2; }, {.preconditioner = "jacobi"}),
              HasSubstr("zero in row 1"));
  const auto intact = [](auto& /*a*/) {};
  EXPECT_THAT(refusal(intact, {.method = "CG"}), HasSubstr("one of auto, cg"));
  EXPECT_THAT(refusal(intact, {.rtol = NAN}), HasSubstr("rtol"));
  EXPECT_THAT(refusal(intact, {.context = {"gpu"}}), HasSubstr("one of auto, cpu, cuda"));
}

TEST(Library, ASolverOutlivesBadInput) {
  const Square<double> a(4);
  auto solver = a.solver({.preconditioner = "jacobi"});
  std::vector<double> x = a.zeros();
  std::vector<double> spoiled = a.rhs(1);
  if (world().is_root()) spoiled[0] = HUGE_VAL;
  EXPECT_THAT(refusal_of([&] { std::ignore = solver.solve(spoiled, x); }), HasSubstr("not finite"));
  EXPECT_THAT(refusal_of([&] { std::ignore = solver.solve({}, x); }), HasSubstr("b has 0"));
  EXPECT_THAT(refusal_of([&] { solver.update_values(x); }), HasSubstr("values, but"));
  EXPECT_THAT(
      refusal_of([&] { solver.update_values(Square<double>(0).values, Preconditioning::keep); }),
      HasSubstr("diagonal"));
  EXPECT_TRUE(solver.solve(a.rhs(1), x).converged);
  EXPECT_LT(a.error_of(x, 1), 1e-5);
}

}  // namespace
}  // namespace sparsec::test
