#include "sparse/direct/sparse_lu.hpp"

#include <random>

#include "sparse/direct/elimination.hpp"
#include "sparse/models/model.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

constexpr double plenty = 1e10;

using Entries = std::vector<Entry<double>>;

MatrixRows<double> matrix_of(GlobalIndex rows, const Entries& entries) {
  return assemble(world(), rows, share_of(entries));
}

template <class T>
std::vector<T> product(const MatrixRows<T>& matrix, const std::vector<T>& x) {
  const std::vector<T> whole = world().gather_lists<T>(x);
  std::vector<T> y(x.size());
  for (std::size_t row = 0; row < y.size(); ++row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      y[row] += matrix.values[entry] * whole[matrix.columns[entry]];
    }
  }
  return y;
}

template <class T>
double distance(const std::vector<T>& a, const std::vector<T>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += squared_magnitude(a[i] - b[i]);
  return std::sqrt(world().sum(sum));
}

struct Misses {
  double error;
  double residual;
};

/// Solves once, with no refinement, for an x that is known.
template <class T>
Misses solve(const MatrixRows<T>& matrix, LuState expected = LuState::factored) {
  const SparseLu<T> lu(world(), matrix, plenty);
  EXPECT_EQ(lu.state(), expected);
  std::vector<T> exact(matrix.size());
  for (std::size_t row = 0; row < exact.size(); ++row) exact[row] = 1 + matrix.global_row(row) % 3;
  const std::vector<T> b = product(matrix, exact);
  std::vector<T> x = b;
  lu.solve(x, x);
  return {distance(x, exact), distance(product(matrix, x), b)};
}

TEST(SparseLu, SolvesModelsInEachScalarType) {
  EXPECT_LT(solve(model_matrix<float>(world(), {"convection", {5, 4, 3}})).error, 1e-5);
  EXPECT_LT(solve(model_matrix<double>(world(), {"elasticity", {5, 4, 3}})).error, 1e-12);
  EXPECT_LT(solve(model_matrix<Complex>(world(), {"helmholtz", {9, 8, 7}})).error, 1e-11);
  EXPECT_LT(solve(model_matrix<double>(world(), {"poisson", {1, 1, 1}})).error, 1e-15);
  EXPECT_LT(solve(model_matrix<double>(world(), {"poisson", {3, 1, 1}})).error, 1e-14);
}

TEST(SparseLu, NeedsNeitherADiagonalNorRowsOfLikeSize) {
  Entries entries;
  for (GlobalIndex row = 0; row < 50; ++row) {
    const double scale = std::pow(10.0, 100 * (row % 5 - 2));
    entries.push_back({row, (row + 7) % 50, 3 * scale});
    entries.push_back({row, (row + 20) % 50, scale});
  }
  EXPECT_LT(solve(matrix_of(50, entries)).error, 1e-13);
}

// On its diagonal, this matrix lets the last column grow by 5 at every step.
TEST(SparseLu, GivesUpDiagonalPivotsThatAreUnstable) {
  constexpr GlobalIndex rows = 40;
  Entries entries;
  for (GlobalIndex row = 0; row < rows; ++row) {
    for (GlobalIndex column = 0; column < rows; ++column) {
      entries.push_back({row, column, column + 1 == rows ? 1.0 : 0.0});  // so no order is better
    }
    entries.push_back({row, row, 0.2});
    if (row > 0) entries.push_back({row, row - 1, -1});
  }
  EXPECT_LT(solve(matrix_of(rows, entries)).residual, 1e-12);
}

TEST(SparseLu, SolvesConsistentSingularSystems) {
  const std::vector<Entries> singular{
      {{0, 0, 1}, {0, 1, -1}, {1, 0, -1}, {1, 1, 2}, {1, 2, -1}, {2, 1, -1}, {2, 2, 1}},
      {{0, 0, 2}, {2, 2, 3}},
      {{0, 1, 1}, {1, 2, 1}},
      {{0, 0, 1}, {0, 1, 2}, {1, 0, 1}, {1, 1, 2}, {2, 2, 1}},
      {}};
  for (const Entries& entries : singular) {
    EXPECT_LT(solve(matrix_of(3, entries), LuState::perturbed).residual, 1e-10);
  }
}

TEST(SparseLu, GivesZerosRatherThanValuesThatAreNotFinite) {
  for (const double entry : {1e-300, HUGE_VAL}) {
    const auto matrix = matrix_of(2, {{0, 0, entry}, {1, 1, 1}});
    const SparseLu<double> lu(world(), matrix, plenty);
    EXPECT_EQ(lu.state(), std::isinf(entry) ? LuState::singular : LuState::factored);
    std::vector<double> x(matrix.size(), 1e300);
    lu.solve(x, x);
    EXPECT_EQ(x, std::vector<double>(matrix.size()));
  }
}

TEST(SparseLu, RefusesFillThatWouldNotFit) {
  const auto matrix = model_matrix<double>(world(), {"poisson", {8, 8, 8}});
  const double bytes = direct_cost(world(), matrix).bytes;
  const SparseLu<double> lu(world(), matrix, bytes - 1);
  EXPECT_EQ(lu.state(), LuState::too_large);
  EXPECT_EQ(lu.needed_bytes(), bytes);
  EXPECT_EQ(SparseLu<double>(world(), matrix, bytes).state(), LuState::factored);
}

using Table = std::vector<std::vector<bool>>;

/// The entries of a Cholesky factor, by eliminating one vertex after another.
int fill_by_elimination(Table joined, const std::vector<int>& order) {
  int fill = 0;
  for (auto pivot = order.begin(); pivot != order.end(); ++pivot) {
    std::vector<int> neighbours;
    std::copy_if(pivot + 1, order.end(), std::back_inserter(neighbours),
                 [&](int vertex) { return joined[*pivot][vertex]; });
    for (const int a : neighbours) {
      for (const int b : neighbours) joined[a][b] = true;
    }
    fill += 1 + std::ssize(neighbours);
  }
  return fill;
}

TEST(Elimination, PredictedFillIsThatOfPlainElimination) {
  constexpr int size = 80;
  std::mt19937 random(1);
  for (const int per_row : {1, 2, 4}) {
    Pattern pattern;
    Table sum(size, std::vector<bool>(size));
    Table normal = sum;
    for (int row = 0; row < size; ++row) {
      for (int k = 0; k < per_row; ++k) pattern.columns.push_back(random() % size);
      pattern.end_row();
      for (const int a : pattern.row(row)) {
        sum[row][a] = sum[a][row] = true;
        for (const int b : pattern.row(row)) normal[a][b] = true;
      }
    }
    const Elimination diagonal = plan_elimination(pattern, Pivoting::diagonal);
    EXPECT_EQ(diagonal.fill, fill_by_elimination(sum, diagonal.order));
    const Elimination partial = plan_elimination(pattern, Pivoting::partial);
    EXPECT_EQ(partial.fill, fill_by_elimination(normal, partial.order));
  }
}

TEST(Elimination, ScrambledChainMakesNoNeedlessFill) {
  constexpr int size = 101;
  Pattern chain;
  for (int row = 0; row < size; ++row) {
    chain.columns.push_back(row);
    if (row > 0) chain.columns.push_back((row + 37) % size);
    chain.end_row();
  }
  EXPECT_EQ(plan_elimination(chain, Pivoting::diagonal).fill, 2 * size - 1);
  EXPECT_EQ(plan_elimination(chain, Pivoting::partial).fill, 2 * size - 1);
}

}  // namespace
}  // namespace sparsec::test
