#include <set>

#include "sparse/models/model.hpp"
#include "sparse/partition/distribute.hpp"
#include "sparse/partition/metis.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

using Method = PartitionOptions::Method;
using ::testing::HasSubstr;

/// The columns of any row, so that every rank can check what it ends up with.
using Columns = std::function<std::set<GlobalIndex>(GlobalIndex row)>;

double value_at(GlobalIndex row, GlobalIndex column) { return 1e6 * row + column; }

/// The last rank starts with all rows. Values say where in the input they stood.
LinearSystem<double> system_with(GlobalIndex rows, const Columns& columns) {
  const Partition partition = world().partition_of(world().rank() + 1 == world().size() ? rows : 0);
  LinearSystem<double> system{{partition, 0, {0}}, {2}, {2}};
  for (GlobalIndex row = 0; row < partition.end(world().rank()); ++row) {
    for (const GlobalIndex column : columns(row)) {
      system.matrix.columns.push_back(column);
      system.matrix.values.push_back(value_at(row, column));
    }
    system.matrix.row_starts.push_back(system.matrix.columns.size());
    for (const int vector : {0, 1}) {
      system.rhs.values.push_back(value_at(row, vector));
      system.initial.values.push_back(-value_at(row, vector));
    }
  }
  return system;
}

struct Outcome {
  RowOrder order;
  GlobalIndex halo;
  double imbalance;  ///< the most work on a rank over the mean
};

void expect_same_vectors(const LinearSystem<double>& system, const RowOrder& order) {
  for (std::size_t row = 0; row < system.matrix.size(); ++row) {
    EXPECT_EQ(system.rhs(row, 1), value_at(order.input_row(row), 1));
    EXPECT_EQ(system.initial(row, 0), -value_at(order.input_row(row), 0));
  }
  const Partition input = world().partition_of(order.input_rows());
  DenseRows<double> expected{2};
  for (GlobalIndex row = input.begin(world().rank()); row < input.end(world().rank()); ++row) {
    expected.values.insert(expected.values.end(), {value_at(row, 0), value_at(row, 1)});
  }
  EXPECT_EQ(input.total(), system.matrix.partition.total());
  EXPECT_EQ(order.to_input(system.rhs).values, expected.values);
  EXPECT_EQ(order.from_input(expected).values, system.rhs.values);
}

/// Distributes a system, and checks that it is still the same one, with its blocks whole.
Outcome distributed(GlobalIndex rows, const Columns& columns, const PartitionOptions& options) {
  LinearSystem<double> system = system_with(rows, columns);
  Log silent;
  const RowOrder order = distribute(world(), system, options, silent);
  const MatrixRows<double>& matrix = system.matrix;
  expect_same_vectors(system, order);
  EXPECT_EQ(matrix.partition.count(world().rank()), matrix.size());
  EXPECT_EQ(matrix.first_row % options.block_size, 0);

  std::vector<GlobalIndex> origins(matrix.size());
  for (std::size_t row = 0; row < matrix.size(); ++row) origins[row] = order.input_row(row);
  EXPECT_TRUE(std::ranges::is_sorted(origins));
  origins = world().gather_lists<GlobalIndex>(origins);

  std::set<GlobalIndex> halo;
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    const GlobalIndex origin = origins[matrix.global_row(row)];
    EXPECT_EQ(origin % options.block_size, matrix.global_row(row) % options.block_size);
    std::set<GlobalIndex> found;
    GlobalIndex previous = -1;
    for (const std::size_t entry : matrix.entries_of(row)) {
      const GlobalIndex column = matrix.columns[entry];
      EXPECT_LT(std::exchange(previous, column), column);
      EXPECT_EQ(matrix.values[entry], value_at(origin, origins[column]));
      found.insert(origins[column]);
      if (matrix.partition.owner(column) != world().rank()) halo.insert(column);
    }
    EXPECT_EQ(found, columns(origin));
  }
  const auto work = static_cast<double>(matrix.values.size() + 2 * matrix.size());
  return {order, world().sum(std::ssize(halo)),
          world().max(work) * world().size() / world().sum(work)};
}

/// A ring in which each row is coupled to those `step` away: runs of rows suit it only if that is
/// small.
Columns ring(GlobalIndex rows, GlobalIndex step) {
  return [=](GlobalIndex row) {
    return std::set{row, (row + step) % rows, (row + rows - step) % rows};
  };
}

TEST(Distribute, RunsAreBalancedByNonzeros) {
  const Columns longer_and_longer = [](GlobalIndex row) {
    std::set<GlobalIndex> columns;
    for (GlobalIndex column = 0; column < row / 20; ++column) columns.insert(column);
    return columns;
  };
  for (const int block_size : {1, 3}) {
    const Outcome outcome = distributed(1000, longer_and_longer, {Method::rows, block_size});
    EXPECT_TRUE(outcome.order.is_input_order());
    EXPECT_LT(outcome.imbalance, 1.03);
  }
}

TEST(Distribute, BalancedRowsStayWhereTheyAre) {
  LinearSystem<float> system{model_matrix<float>(world(), {"poisson", {4, 4, 300}})};
  system.rhs.values = system.initial.values = std::vector<float>(system.matrix.size());
  const float* values = system.matrix.values.data();
  Log silent;
  EXPECT_FALSE(distribute(world(), system, {}, silent).by_graph());
  EXPECT_EQ(system.matrix.values.data(), values);
}

TEST(Distribute, GraphKeepsBlocksWholeAndFindsTheRing) {
  if (!built_with_metis()) GTEST_SKIP() << "built without METIS";
  const Outcome scalar = distributed(1001, ring(1001, 300), {Method::graph});
  EXPECT_TRUE(scalar.order.by_graph());
  EXPECT_LE(scalar.halo, 6 * world().size());
  EXPECT_LT(scalar.imbalance, 1.05);
  EXPECT_LT(distributed(1001, ring(1001, 300), {Method::graph, 3}).imbalance, 1.05);
}

TEST(Distribute, TinyEmptyAndLopsidedMatricesAreOrdinary) {
  const Columns empty = [](GlobalIndex /*row*/) { return std::set<GlobalIndex>(); };
  const Columns one_dense_row = [](GlobalIndex row) {
    std::set<GlobalIndex> columns;
    for (GlobalIndex column = 0; row == 7 && column < 60; ++column) columns.insert(column);
    return columns;
  };
  for (const Method method : {Method::automatic, Method::rows, Method::graph}) {
    if (method == Method::graph && !built_with_metis()) continue;
    EXPECT_EQ(distributed(3, ring(3, 1), {method, 3}).halo, 0);
    EXPECT_LE(distributed(3, ring(3, 1), {method}).halo, 6);
    EXPECT_EQ(distributed(100, empty, {method, 7}).halo, 0);
    EXPECT_LT(distributed(60, one_dense_row, {method}).halo, 60);
  }
}

TEST(Distribute, AutomaticTakesTheGraphOnlyWhereItPays) {
  if (!built_with_metis() || world().size() == 1) GTEST_SKIP() << "needs METIS and two ranks";
  constexpr GlobalIndex rows = 5003;
  const Columns scattered = [](GlobalIndex row) {
    std::set<GlobalIndex> columns;
    for (GlobalIndex k = 1; k <= 8; ++k)
      columns.insert((row * row * k + 977 * row + k * k * k) % rows);
    return columns;
  };
  const Outcome scrambled = distributed(rows, ring(rows, 1900), {});
  EXPECT_TRUE(scrambled.order.by_graph());
  EXPECT_LT(scrambled.halo, 100);
  EXPECT_FALSE(distributed(rows, ring(rows, 1), {}).order.by_graph());
  EXPECT_FALSE(distributed(rows, scattered, {}).order.by_graph());
}

TEST(Distribute, GraphBeyondItsLimitIsRefusedWithARemedy) {
  const std::string error = error_of([] { require_graph_partition(1000, 50'000'001, 2); });
  EXPECT_THAT(error, HasSubstr(built_with_metis() ? "50,000,000 nonzeros" : "METIS"));
  EXPECT_THAT(error, HasSubstr("\"rows\""));
}

}  // namespace
}  // namespace sparsec::test
