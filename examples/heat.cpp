// Ten implicit steps of heat flow along a rod. Each rank has 1,000 rows of the matrix.
#include <cmath>
#include <iostream>
#include <numbers>
#include <sparsec/linear_solver.hpp>
#include <vector>

int main(int argc, char** argv) {
  int granted = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int rows = 1000 * ranks;
  const double dx = 1.0 / (rows + 1);
  const double coupling = 1e-3 / (dx * dx);  // dt / dx^2
  std::vector<int> row_starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<double> u;
  for (int row = 1000 * rank; row < 1000 * (rank + 1); ++row) {
    for (int column = std::max(row - 1, 0); column < std::min(row + 2, rows); ++column) {
      columns.push_back(column);
      values.push_back(column == row ? 1 + 2 * coupling : -coupling);
    }
    row_starts.push_back(static_cast<int>(columns.size()));
    u.push_back(std::sin(std::numbers::pi * (row + 1) * dx));
  }

  const double before = u[0];
  sparsec::LinearSolver<double> solver(MPI_COMM_WORLD, row_starts, columns, values);
  for (int step = 0; step < 10; ++step) {
    const sparsec::SolveReport report = solver.solve(u, u);  // the old state is the guess too
    if (!report.converged) {
      std::cerr << report.failure << '\n';
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  if (rank == 0) std::cout << "the sine has decayed to " << u[0] / before << '\n';
  MPI_Finalize();
}
