#pragma once

#include <mpi.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "sparsec/context.hpp"

namespace sparsec {

/// How the caller's arrays are to be read. With blocks, `row_starts` and `columns` count blocks,
/// and `values` holds one whole block after another.
struct RowLayout {
  int base = 0;  ///< what the indices count from: 0, or 1 as in Fortran
  int block_rows = 1;
  int block_columns = 1;
  bool blocks_by_columns = false;
};

/// Most of these mean what the config's keys of the same names do.
struct LinearSolverOptions {
  std::string method = "auto";          ///< cg, minres, bicgstab, gmres or direct
  std::string preconditioner = "auto";  ///< none, jacobi, point-block-jacobi, ilu0 or amg
  std::optional<double> rtol;           ///< 1e-8, or 1e-5 for float
  double atol = 0;
  std::int64_t max_iterations = 10000;
  std::int64_t restart = 30;  ///< of GMRES
  /// Unknowns per node, up to 6, which must divide each rank's rows. 0 looks at the matrix.
  int block_size = 0;
  /// For multigrid on elasticity: x, y (and z) of each of this rank's nodes, one for each row. It
  /// needs a block size of 2 or 3.
  std::span<const double> coordinates;
  RowLayout layout;
  Context context;
};

/// How a solve ended. It is the same on all ranks.
struct SolveReport {
  bool converged = false;
  std::int64_t iterations = 0;
  double residual = 0;         ///< |b - A x| / |b|, recomputed from x
  double scaled_residual = 0;  ///< the same, with each row divided by its largest entry
  std::string method;          ///< with "auto" resolved, like the next two
  std::string preconditioner;
  std::string device;
  std::string failure;  ///< why it did not converge, and what to try
};

/// Whether new values get a new preconditioner.
enum class Preconditioning {
  rebuild,
  keep,  ///< for values near the old ones. It is rebuilt after all if a solve fails with it
};

/// Solves A x = b for a square sparse matrix whose rows are split over ranks. T is float, double or
/// std::complex<double>.
template <class T>
class SPARSEC_API LinearSolver {
 public:
  /// Copies this rank's compressed rows, and sets up the solver. They follow those of the lower
  /// ranks, and there may be none. On every rank, `row_starts` begins with the base and has one
  /// element more than there are rows. Columns are global, in any order; repeated ones are added.
  LinearSolver(MPI_Comm comm, std::span<const std::int64_t> row_starts,
               std::span<const std::int64_t> columns, std::span<const T> values,
               const LinearSolverOptions& options = {});
  LinearSolver(MPI_Comm comm, std::span<const std::int32_t> row_starts,
               std::span<const std::int32_t> columns, std::span<const T> values,
               const LinearSolverOptions& options = {});
  LinearSolver(LinearSolver&& other) noexcept;
  LinearSolver& operator=(LinearSolver&& other) noexcept;
  ~LinearSolver();

  /// Both have one element for each of this rank's rows. x holds a first guess, and gets the best
  /// iterate even if that has not converged.
  [[nodiscard]] SolveReport solve(std::span<const T> b, std::span<T> x);

  /// Replaces the values, which stand in the same order as before.
  void update_values(std::span<const T> values,
                     Preconditioning preconditioning = Preconditioning::rebuild);

 private:
  class State;
  std::unique_ptr<State> state_;
};

extern template class LinearSolver<float>;
extern template class LinearSolver<double>;
extern template class LinearSolver<std::complex<double>>;

}  // namespace sparsec
