#include "tests/bench/matrices.hpp"

#include <cmath>
#include <optional>

#include "core/random.hpp"
#include "sparse/models/model.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

/// A random graph after Chung and Lu, with 16 edges per node on average. A node's weight falls as
/// its place in the order of weights to the power -3/4, and the nodes are numbered at random.
MatrixRows<double> power_law_graph(GlobalIndex rows) {
  std::vector<GlobalIndex> node_at(rows);
  std::iota(node_at.begin(), node_at.end(), 0);
  RandomStream shuffle(2, 0);
  for (GlobalIndex k = 1; k < rows; ++k) {
    std::swap(node_at[k], node_at[static_cast<GlobalIndex>(shuffle.uniform() * k)]);
  }
  std::vector<std::vector<LocalIndex>> edges(rows);
#pragma omp parallel for schedule(dynamic, 256)
  for (GlobalIndex place = 0; place < rows; ++place) {
    RandomStream random(3, place);
    auto& own = edges[node_at[place]];
    own.resize(std::lround(4 * std::pow((place + 1.0) / rows, -0.75)));
    for (LocalIndex& column : own) {
      column = node_at[static_cast<GlobalIndex>(std::pow(random.uniform(), 4) * (rows - 1))];
    }
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
  }
  MatrixRows<double> matrix{Partition::even(rows, 1), 0, {0}};
  for (const auto& own : edges) {
    matrix.columns.insert(matrix.columns.end(), own.begin(), own.end());
    matrix.row_starts.push_back(matrix.columns.size());
  }
  matrix.values.resize(matrix.columns.size());
  return matrix;
}

MatrixRows<double> with_blocks(const MatrixRows<double>& nodes, GlobalIndex side) {
  MatrixRows<double> matrix{Partition::even(nodes.partition.total() * side, 1), 0, {0}};
  for (GlobalIndex row = 0; row < matrix.partition.total(); ++row) {
    for (const std::size_t entry : nodes.entries_of(row / side)) {
      for (GlobalIndex j = 0; j < side; ++j)
        matrix.columns.push_back(nodes.columns[entry] * side + j);
    }
    matrix.row_starts.push_back(matrix.columns.size());
  }
  matrix.values.resize(matrix.columns.size());
  return matrix;
}

template <class T>
MatrixRows<T> with_random_values(MatrixRows<T> matrix) {
  for_each_row(matrix.size(), [&](std::size_t row) {
    RandomStream random(1, row);
    for (const std::size_t entry : matrix.entries_of(row)) {
      matrix.values[entry] = random.uniform() - 0.5;
      if constexpr (is_complex<T>) matrix.values[entry].im = random.uniform() - 0.5;
    }
  });
  return matrix;
}

AnyRows build(const MatrixCase& which) {
  if (which.name == "graph")
    return with_random_values(power_law_graph(GlobalIndex{1} << which.size));
  const Grid grid{which.size, which.size, which.size};
  if (which.name.starts_with("blocks")) {
    return with_random_values(
        with_blocks(model_matrix<double>(world(), {"poisson27", grid}), which.block_side()));
  }
  const Model model{which.name, grid};
  if (outline_of(model).complex) return with_random_values(model_matrix<Complex>(world(), model));
  return with_random_values(model_matrix<double>(world(), model));
}

}  // namespace

const AnyRows& rows_of(const MatrixCase& which) {
  static MatrixCase last;
  static std::optional<AnyRows> rows;
  if (!rows || which != last) {
    rows.reset();
    rows = build(which);
    last = which;
  }
  return *rows;
}

}  // namespace sparsec::bench
