#include "sparsec/linear_solver.hpp"

#include <algorithm>
#include <cmath>

#include "api/for_caller.hpp"
#include "api/workshop.hpp"
#include "runtime/host_program.hpp"
#include "sparse/files/near_nullspace.hpp"
#include "sparse/index_arrays.hpp"
#include "sparse/solver/solver.hpp"

namespace sparsec {
namespace {

constexpr int largest_block = 6;

/// A caller's array on the host. Its elements are laid out like those of T.
template <class T, class Given>
HostArray<T> host_array_of(std::span<const Given> given) {
  static_assert(sizeof(T) == sizeof(Given));
  HostArray<T> copy(given.size());
  copy_across_memories(std::as_bytes(given), copy.data());
  return copy;
}

HostArray<GlobalIndex> global_indices(std::span<const std::int64_t> given) {
  return host_array_of<GlobalIndex>(given);
}

HostArray<GlobalIndex> global_indices(std::span<const std::int32_t> given) {
  const auto narrow = host_array_of<std::int32_t>(given);
  return {narrow.begin(), narrow.end()};
}

void check_options(const LinearSolverOptions& options) {
  require_one_of("method", options.method, with_auto(method_names()));
  require_one_of("preconditioner", options.preconditioner, with_auto(preconditioner_names()));
  require_that(options.method != "direct" || options.preconditioner == "auto" ||
                   options.preconditioner == "none",
               "a direct solve takes no preconditioner");
  require_that(options.rtol.value_or(0) >= 0 && options.atol >= 0,
               "rtol and atol must be 0 or more");
  require_that(options.max_iterations >= 0, "max_iterations must be 0 or more");
  require_that(options.restart >= 1 && options.restart <= longest_restart,
               fmt::format("restart must be from 1 to {}", longest_restart));
  require_that(options.block_size >= 0 && options.block_size <= largest_block,
               fmt::format("block_size must be from 0 to {}", largest_block));
}

}  // namespace

template <class T>
class __attribute__((visibility("hidden"))) LinearSolver<T>::State {
  using Scalar = std::conditional_t<std::is_floating_point_v<T>, T, Complex>;

 public:
  template <class Index>
  State(MPI_Comm parent, std::span<const Index> row_starts, std::span<const Index> columns,
        std::span<const T> values, const LinearSolverOptions& given)
      : workshop_(parent, given.context),
        row_starts_(global_indices(row_starts)),
        columns_(global_indices(columns)),
        layout_(given.layout) {
    const ThreadSettings settings(workshop_.threads());
    comm().agree([&] { check_options(given); });
    MatrixRows<Scalar> matrix = matrix_with(values);
    if (matrix.partition.total() == 0) throw input_error("the matrix has no rows");
    b_ = {matrix.size(), 1};
    x_ = {matrix.size(), 1};
    const auto block = static_cast<unsigned>(block_size(matrix, given.block_size));
    options_ = {
        .choice = {given.method, given.preconditioner},
        .tolerance = {given.rtol.value_or(usual_rtol(std::is_same_v<T, float>)), given.atol},
        .max_iterations = given.max_iterations,
        .restart = given.restart,
        .format = {.block = {block, block}},
        .direct_memory = direct_memory_share * workshop_.root_memory()};
    take_coordinates(given, matrix.partition);
    workshop_.open_queue(comm().sum(std::ssize(matrix.columns)) < tiny_nonzeros);
    set_up(std::move(matrix));
  }

  SolveReport solve(std::span<const T> b, std::span<T> x) {
    const ThreadSettings settings(workshop_.threads());
    if (!solver_) {
      throw input_error(
          "there is no matrix, since its set-up failed; call update_values with sound values");
    }
    workshop_.require_length("b", b.size(), b_.length());
    workshop_.require_length("x", x.size(), x_.length());
    workshop_.take(std::as_bytes(b), b_.buffer());
    workshop_.take(std::as_bytes(x), x_.buffer());
    if (!is_sound(b_)) throw input_error("b has an element that is not finite");
    if (!is_sound(x_)) clear(workshop_.queue(), x_);

    if (std::exchange(has_failed_, false)) solver_->retreat();
    SolveReport report = attempt(nearby_ ? nearby_->solver.get() : solver_.get());
    if (!report.converged && nearby_) {
      workshop_.log().info("the old preconditioner does not suit the new values; making another");
      set_up(std::move(nearby_->matrix));
      const std::int64_t spent = report.iterations;
      report = attempt(solver_.get());
      report.iterations += spent;
    }
    has_failed_ = !report.converged;
    if (!nearby_) most_iterations_ = std::max(most_iterations_, report.iterations);
    workshop_.give(x_.buffer(), std::as_writable_bytes(x));
    return report;
  }

  void update_values(std::span<const T> values, Preconditioning preconditioning) {
    const ThreadSettings settings(workshop_.threads());
    MatrixRows<Scalar> matrix = matrix_with(values);
    if (preconditioning == Preconditioning::rebuild || !solver_) {
      set_up(std::move(matrix));
      return;
    }
    examined(matrix);
    nearby_.reset();
    if (std::exchange(has_failed_, false)) solver_->retreat();
    auto solver = solver_->for_nearby_matrix(matrix, workshop_.log(),
                                             patience_with_old_preconditioner(most_iterations_));
    nearby_ = {std::move(matrix), std::move(solver)};
  }

 private:
  /// The present values, while their solver borrows the preconditioner of older ones.
  struct Nearby {
    MatrixRows<Scalar> matrix;
    std::unique_ptr<Solver<Scalar>> solver;
  };

  const Communicator& comm() const { return workshop_.comm(); }

  bool is_sound(const Vectors<Scalar>& vector) {
    return std::isfinite(norms(comm(), workshop_.queue(), vector)[0]);
  }

  MatrixRows<Scalar> matrix_with(std::span<const T> values) const {
    const auto on_host = host_array_of<Scalar>(values);
    const auto order = layout_.blocks_by_columns ? BlockOrder::by_columns : BlockOrder::by_rows;
    return matrix_from_arrays<Scalar>(comm(), {row_starts_, columns_, on_host, layout_.base,
                                               layout_.block_rows, layout_.block_columns, order});
  }

  /// Rows stay on their ranks, so no block may cross from one to the next.
  int block_size(const MatrixRows<Scalar>& matrix, int given) const {
    const int side = given > 0 ? given : find_block_size(comm(), matrix);
    if (!comm().any(matrix.size() % side != 0)) return side;
    if (given > 0) throw input_error("block_size is {}, and must divide each rank's rows", given);
    return 1;
  }

  void take_coordinates(const LinearSolverOptions& given, const Partition& rows) {
    if (!comm().any(!given.coordinates.empty())) return;
    if (given.block_size != 2 && given.block_size != 3) {
      throw input_error("coordinates need a block_size of 2 or 3");
    }
    workshop_.require_length("coordinates", given.coordinates.size(), b_.length());
    const auto numbers = host_array_of<double>(given.coordinates);
    if (comm().any(!std::ranges::all_of(numbers, is_finite<double>))) {
      throw input_error("a coordinate is not finite");
    }
    const Mesh mesh{"coordinates",
                    {static_cast<std::size_t>(given.block_size), {numbers.begin(), numbers.end()}},
                    given.block_size};
    near_nullspace_ = near_nullspace_of(comm(), mesh, rows, workshop_.log());
  }

  /// Throws unless the options can work with it.
  MatrixFacts examined(const MatrixRows<Scalar>& matrix) const {
    const MatrixFacts facts = examine(comm(), matrix);
    const std::string& name = options_.choice.preconditioner;
    if (facts.zero_diagonal && divides_by_diagonal(name)) {
      throw input_error("{} divides by the diagonal, which is zero in row {}, counted from 1", name,
                        *facts.zero_diagonal + 1);
    }
    return facts;
  }

  void set_up(MatrixRows<Scalar> matrix) {
    const MatrixFacts facts = examined(matrix);
    nearby_.reset();
    solver_.reset();
    most_iterations_ = 0;
    has_failed_ = false;
    const DenseRows<Scalar> zeros{1, std::vector<Scalar>(matrix.size())};
    const RowOrder order(matrix.first_row, matrix.size());
    auto solver = std::make_unique<Solver<Scalar>>(
        comm(), workshop_.queue(), workshop_.log(),
        LinearSystem<Scalar>{std::move(matrix), zeros, zeros, near_nullspace_}, facts, order,
        options_);
    solver->start();
    solver_ = std::move(solver);
  }

  /// Leaves the best iterate in x_.
  SolveReport attempt(Solver<Scalar>* solver) {
    const bool converged = solver->solve(b_, x_);
    if (!converged) solver->referee().copy_solution(x_);
    const auto& [method, preconditioner] = solver->strategy().current();
    return {converged,
            solver->iteration(),
            solver->referee().worst().plain,
            solver->referee().worst().scaled,
            method,
            preconditioner,
            name_of(workshop_.queue().worker()),
            converged ? "" : without_table_names(solver->failure())};
  }

  Workshop workshop_;
  HostArray<GlobalIndex> row_starts_;
  HostArray<GlobalIndex> columns_;
  RowLayout layout_;
  SolverOptions options_;
  std::optional<DenseRows<double>> near_nullspace_;
  Vectors<Scalar> b_;
  Vectors<Scalar> x_;
  std::unique_ptr<Solver<Scalar>> solver_;
  std::int64_t most_iterations_ = 0;  ///< of one of its solves
  bool has_failed_ = false;           ///< in its last solve
  std::optional<Nearby> nearby_;
};

template <class T>
LinearSolver<T>::LinearSolver(MPI_Comm comm, std::span<const std::int64_t> row_starts,
                              std::span<const std::int64_t> columns, std::span<const T> values,
                              const LinearSolverOptions& options)
    : state_(for_caller(
          [&] { return std::make_unique<State>(comm, row_starts, columns, values, options); })) {}

template <class T>
LinearSolver<T>::LinearSolver(MPI_Comm comm, std::span<const std::int32_t> row_starts,
                              std::span<const std::int32_t> columns, std::span<const T> values,
                              const LinearSolverOptions& options)
    : state_(for_caller(
          [&] { return std::make_unique<State>(comm, row_starts, columns, values, options); })) {}

template <class T>
LinearSolver<T>::LinearSolver(LinearSolver&& other) noexcept = default;
template <class T>
LinearSolver<T>& LinearSolver<T>::operator=(LinearSolver&& other) noexcept = default;
template <class T>
LinearSolver<T>::~LinearSolver() = default;

template <class T>
SolveReport LinearSolver<T>::solve(std::span<const T> b, std::span<T> x) {
  return for_caller([&] { return state_->solve(b, x); });
}

template <class T>
void LinearSolver<T>::update_values(std::span<const T> values, Preconditioning preconditioning) {
  for_caller([&] { state_->update_values(values, preconditioning); });
}

template class LinearSolver<float>;
template class LinearSolver<double>;
template class LinearSolver<std::complex<double>>;

}  // namespace sparsec
