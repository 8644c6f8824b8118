#include "sparse/files/near_nullspace.hpp"

#include "sparse/column_numbers.hpp"
#include "sparse/models/rigid_modes.hpp"
#include "sparse/partition/distribute.hpp"
#include "sparse/partition/metis.hpp"
#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

TEST(NearNullspace, ElasticityAnnihilatesTheModesAwayFromItsWallsInAnyPartition) {
  const Model model{"elasticity", {5, 4, 7}};
  for (const auto method : {PartitionOptions::Method::rows, PartitionOptions::Method::graph}) {
    if (method == PartitionOptions::Method::graph && !built_with_metis()) continue;
    Log silent;
    LinearSystem<double> system{model_matrix<double>(world(), model)};
    system.rhs = system.initial = {1, std::vector<double>(system.matrix.size())};
    system.near_nullspace = near_nullspace_of(world(), {"", grid_points(world(), model.grid), 3},
                                              system.matrix.partition, silent);
    distribute(world(), system, {method, 3}, silent);

    const MatrixRows<double>& matrix = system.matrix;
    const DenseRows<double> modes = system.near_nullspace.value_or(DenseRows<double>{});
    ASSERT_EQ(modes.width, 6);
    ColumnNumbers<double> mode(world(), matrix);
    for (std::size_t k = 0; k < modes.width; ++k) {
      std::vector<double> own(matrix.size());
      for (std::size_t row = 0; row < own.size(); ++row) own[row] = modes(row, k);
      mode.spread(own);
      GlobalIndex balanced = 0;
      for (std::size_t row = 0; row < own.size(); ++row) {
        double force = 0;
        for (const std::size_t entry : matrix.entries_of(row))
          force += matrix.values[entry] * mode[matrix.columns[entry]];
        balanced += std::abs(force) < 1e-12 ? 1 : 0;
      }
      balanced = world().sum(balanced);
      EXPECT_GE(balanced, 3 * (3 * 2 * 5));
      EXPECT_LT(balanced, matrix.partition.total());
    }
  }
}

TEST(NearNullspace, FramesAndShellsTurnTheirNodesToo) {
  const auto first_node = [](const DenseRows<double>& nodes, GlobalIndex unknowns) {
    auto modes = rigid_body_modes(world(), nodes, unknowns).value_or(DenseRows<double>{});
    modes.values.resize(unknowns * modes.width);
    return modes.values;
  };
  EXPECT_THAT(first_node({2, {12, 24, 10, 20}}, 3),
              ::testing::ElementsAreArray({1, 0, -2, 0, 1, 1, 0, 0, 1}));
  EXPECT_THAT(first_node({3, {2, 4, 6, 0, 0, 0}}, 6),
              ::testing::ElementsAreArray({1, 0, 0, 0,  3,  -2,  //
                                           0, 1, 0, -3, 0,  1,   //
                                           0, 0, 1, 2,  -1, 0,   //
                                           0, 0, 0, 1,  0,  0,   //
                                           0, 0, 0, 0,  1,  0,   //
                                           0, 0, 0, 0,  0,  1}));
}

TEST(NearNullspace, CoordinatesInOneColumnOrRowGiveTheSameModes) {
  const TemporaryFolder folder;
  const Partition rows = Partition::even(10, world().size());
  const auto modes_from = [&](const std::string& name, std::string_view text) {
    Log silent;
    const Mesh mesh = read_mesh(world(), folder.write(name, text), 10, 2, silent);
    return near_nullspace_of(world(), mesh, rows, silent).value_or(DenseRows<double>{}).values;
  };
  const std::vector<double> modes = modes_from("table", "0 1\n2 3\n4 6\n7 5\n9 8\n");
  EXPECT_EQ(std::ssize(modes), 3 * rows.count(world().rank()));
  EXPECT_EQ(modes_from("column", "0\n1\n2\n3\n4\n6\n7\n5\n9\n8\n"), modes);
  EXPECT_EQ(modes_from("row", "0 1 2 3 4 6 7 5 9 8\n"), modes);
}

}  // namespace
}  // namespace sparsec::test
