#include "sparse/preconditioners/preconditioner.hpp"

#include "driver/config/schema.hpp"
#include "sparse/matrix_facts.hpp"
#include "sparse/models/model.hpp"
#include "sparse/preconditioners/incomplete_factors.hpp"
#include "sparse/vector_algebra.hpp"
#include "tests/support/matrices.hpp"

namespace sparsec::test {
namespace {

/// Each rank has the whole of this matrix, as its own part of a block diagonal one.
template <class T>
MatrixRows<T> on_each_rank(std::vector<Entry<T>> entries, GlobalIndex rows) {
  for (Entry<T>& entry : entries) {
    entry.row += rows * world().rank();
    entry.column += rows * world().rank();
  }
  return assemble(world(), rows * world().size(), std::move(entries));
}

struct Terms {
  std::string name;
  bool definite = false;
  unsigned block_size = 1;
  int sweeps = 0;
};

/// How far M^-1 (product x) is from x.
template <class T>
double error_in_undoing(Queue& queue, const MatrixRows<T>& rows, const Terms& terms,
                        const auto& product) {
  std::mt19937 random(3);
  const auto x = small_numbers<T>(rows.size(), 2, random);
  Log silent;
  const RowOrder order(rows.first_row, rows.size());
  const auto m = make_preconditioner<T>(
      terms.name,
      {world(), queue, silent, rows, order, 2, terms.definite, terms.block_size, terms.sweeps});
  Vectors<T> z(rows.size(), 2);
  m->apply(vectors_of(queue, product(x)), z, {});
  return largest_difference(rows_of(queue, z), x);
}

/// (I + L) D (I + U) x, by plain loops.
template <class T>
DenseRows<T> times_factors(const IncompleteFactors<T>& factors, DenseRows<T> x) {
  const auto apply = [&](const Triangle<T>& triangle, bool then_pivots) {
    const DenseRows<T> from = x;
    for (std::size_t i = 0; i < x.values.size(); ++i) {
      for (const LocalIndex entry : triangle.entries_of(i / x.width))
        x.values[i] += triangle.values[entry] * from(triangle.columns[entry], i % x.width);
      if (then_pivots) x.values[i] = x.values[i] / factors.inverse_pivots[i / x.width];
    }
  };
  apply(factors.upper, true);
  apply(factors.lower, false);
  return x;
}

template <class T>
constexpr double rounding = 300 * std::numeric_limits<RealOf<T>>::epsilon();

TEST(IncompleteFactors, EqualTheMatrixWhereverThatHasAnEntry) {
  constexpr GlobalIndex rows = 120;
  auto entries = grid_entries<Complex>(10, 12, 30, {-1, 0.5}, {-1, -0.5});
  for (GlobalIndex row = 2; row < rows; ++row) {
    if (row != 10) entries.insert(entries.end(), {{0, row, {0.1, 0.2}}, {row, 0, {0.1, -0.2}}});
  }
  DenseRows<Complex> identity{rows, std::vector<Complex>(rows * rows)};
  for (GlobalIndex row = 0; row < rows; ++row) identity(row, row) = 1;
  for (const bool definite : {false, true}) {
    const auto product =
        times_factors(factor_incompletely(on_each_rank(entries, rows), definite), identity);
    for (const auto& [row, column, value] : entries)
      EXPECT_LT(magnitude(product(row, column) - value), 1e-13);
  }
}

TEST(IncompleteFactors, AZeroPivotIsReplacedAndANegativeOneOfADefiniteMatrixIsShiftedAway) {
  const auto swapped = factor_incompletely(on_each_rank<double>({{0, 1, 2}, {1, 0, 4}}, 2), false);
  EXPECT_EQ(swapped.replaced_pivots, 1);
  EXPECT_THAT(swapped.inverse_pivots, ::testing::ElementsAre(0.5, -0.25));

  // Kershaw's matrix (1978) is positive definite, but its last incomplete pivot is -5.
  std::vector<Entry<double>> kershaw = grid_entries<double>(4, 1, 3, -2, -2);
  kershaw.insert(kershaw.end(), {{0, 3, 2}, {3, 0, 2}});
  EXPECT_DOUBLE_EQ(1 / factor_incompletely(on_each_rank(kershaw, 4), false).inverse_pivots[3], -5);
  EXPECT_GT(factor_incompletely(on_each_rank(kershaw, 4), true).shift, 0);
}

TEST(PreconditionerNames, AreThoseThatAConfigOffers) {
  std::vector<std::string_view> names = preconditioner_names();
  names.emplace_back("auto");
  EXPECT_THAT(find_key("solver.preconditioner")->choice_list(),
              ::testing::UnorderedElementsAreArray(names));
}

SPARSEC_ON_EACH_BACKEND(Precondition);

TEST_P(Precondition, Ilu0UndoesItsFactorsByNarrowLevelsWideLevelsOrEnoughSweeps) {
  for_each_scalar([&]<class T>() {
    const auto expect = [&](const MatrixRows<T>& rows, int sweeps) {
      const auto factors = factor_incompletely(rows, false);
      EXPECT_LT(error_in_undoing(queue(), rows, {.name = "ilu0", .sweeps = sweeps},
                                 [&](const auto& x) { return times_factors(factors, x); }),
                rounding<T>);
    };
    for (const int sweeps : {0, 12})
      expect(on_each_rank(grid_entries<T>(7, 6, 7, -1, -2), 42), sweeps);
    expect(on_each_rank(grid_entries<T>(500, 1, 7, -1, -2), 500), 0);
    const GlobalIndex side = queue().worker() == Worker::cuda ? 30 : 7;
    expect(model_matrix<T>(world(), {"poisson27", {side, side, side}}), 0);
  });
}

TEST_P(Precondition, PointBlockJacobiUndoesABlockDiagonalMatrix) {
  for_each_scalar([&]<class T>() {
    const std::vector<Entry<T>> entries{{0, 1, 2}, {1, 2, -3}, {2, 0, 1}, {2, 1, 4},
                                        {3, 3, 1}, {3, 4, 2},  {4, 3, 3}, {4, 4, 1}};
    const auto product = [&](const auto& x) { return plain_product(entries, x); };
    EXPECT_LT(error_in_undoing(queue(), on_each_rank(entries, 5), {"point-block-jacobi", false, 3},
                               product),
              rounding<T>);
    EXPECT_THAT(error_of([&] {
                  error_in_undoing(queue(), on_each_rank(entries, 5),
                                   {"point-block-jacobi", false, 2}, product);
                }),
                ::testing::HasSubstr("starts in row 1 is singular"));
  });
}

TEST(MatrixFacts, TellHermitianFromComplexSymmetricAtAnyScale) {
  for (const double size : {1.0, 1e-200, 1e200}) {
    const auto facts_of = [&](Complex diagonal, Complex ahead, Complex behind) {
      return examine(world(), assemble(world(), 30,
                                       share_of(grid_entries<Complex>(
                                           5, 6, size * diagonal, size * ahead, size * behind))));
    };
    EXPECT_TRUE(facts_of(-4, {1, 2}, {1, -2}).may_be_definite());
    EXPECT_FALSE(facts_of(4, {1, 2}, {1, 2}).symmetric());
    EXPECT_FALSE(facts_of({4, 1}, 1, 1).symmetric());
  }
}

TEST(MatrixFacts, BlocksAreFoundOnlyWhereThereAreSome) {
  EXPECT_EQ(find_block_size(world(), model_matrix<double>(world(), {"elasticity", {5, 4, 3}})), 3);
  EXPECT_EQ(find_block_size(world(), model_matrix<double>(world(), {"poisson27", {9, 8, 7}})), 1);
}

}  // namespace
}  // namespace sparsec::test
