#include "sparse/models/poisson.hpp"

namespace sparsec {

template <class T>
MatrixRows<T> poisson_matrix(const Communicator& comm, const Grid& grid) {
  const auto [nx, ny, nz] = grid;
  const Partition partition = Partition::even(nx * ny * nz, comm.size());
  MatrixRows<T> matrix{partition, partition.begin(comm.rank()), {0}};
  const std::size_t rows = partition.count(comm.rank());
  matrix.row_starts.reserve(rows + 1);
  matrix.columns.reserve(7 * rows);
  matrix.values.reserve(7 * rows);

  const auto add_if = [&](bool inside, GlobalIndex column, T value) {
    if (!inside) return;
    matrix.columns.push_back(column);
    matrix.values.push_back(value);
  };
  for (GlobalIndex row = matrix.first_row; row < partition.end(comm.rank()); ++row) {
    const GlobalIndex x = row % nx;
    const GlobalIndex y = row / nx % ny;
    const GlobalIndex z = row / nx / ny;
    add_if(z > 0, row - nx * ny, -1);
    add_if(y > 0, row - nx, -1);
    add_if(x > 0, row - 1, -1);
    add_if(true, row, 6);
    add_if(x + 1 < nx, row + 1, -1);
    add_if(y + 1 < ny, row + nx, -1);
    add_if(z + 1 < nz, row + nx * ny, -1);
    matrix.row_starts.push_back(matrix.columns.size());
  }
  return matrix;
}

template MatrixRows<float> poisson_matrix(const Communicator&, const Grid&);
template MatrixRows<double> poisson_matrix(const Communicator&, const Grid&);

}  // namespace sparsec
