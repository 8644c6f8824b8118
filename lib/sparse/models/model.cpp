#include "sparse/models/model.hpp"

namespace sparsec {

namespace {

/// Calls use(column) for each point of a row's stencil that lies inside the walls, in rising order.
template <class Use>
void for_each_column(const Grid& grid, GlobalIndex row, const Use& use) {
  const auto [nx, ny, nz] = grid;
  const GlobalIndex x = row % nx;
  const GlobalIndex y = row / nx % ny;
  const GlobalIndex z = row / nx / ny;
  if (z > 0) use(row - nx * ny);
  if (y > 0) use(row - nx);
  if (x > 0) use(row - 1);
  use(row);
  if (x + 1 < nx) use(row + 1);
  if (y + 1 < ny) use(row + nx);
  if (z + 1 < nz) use(row + nx * ny);
}

}  // namespace

ModelOutline outline_of(const Model& model) {
  double rows = 1;
  double neighbours = 0;
  for (const GlobalIndex side : model.grid) {
    rows *= static_cast<double>(side);
    neighbours += 2 - 2 / static_cast<double>(side);
  }
  return {rows, rows * (1 + neighbours), false, 1};
}

template <class T>
MatrixRows<T> model_matrix(const Communicator& comm, const Model& model) {
  const Grid& grid = model.grid;
  const Partition partition = Partition::even(grid[0] * grid[1] * grid[2], comm.size());
  MatrixRows<T> matrix{partition, partition.begin(comm.rank())};
  matrix.row_starts.resize(partition.count(comm.rank()) + 1);
  lay_out_rows(std::span(matrix.row_starts), [&](std::size_t row) {
    std::size_t length = 0;
    for_each_column(grid, matrix.global_row(row), [&](GlobalIndex /*column*/) { ++length; });
    return length;
  });

  matrix.columns.resize(matrix.row_starts.back());
  matrix.values.resize(matrix.row_starts.back());
  for_each_row(matrix.size(), [&](std::size_t row) {
    std::size_t entry = matrix.row_starts[row];
    for_each_column(grid, matrix.global_row(row), [&](GlobalIndex column) {
      matrix.columns[entry] = column;
      matrix.values[entry++] = column == matrix.global_row(row) ? 6 : -1;
    });
  });
  return matrix;
}

template MatrixRows<float> model_matrix(const Communicator&, const Model&);
template MatrixRows<double> model_matrix(const Communicator&, const Model&);

}  // namespace sparsec
