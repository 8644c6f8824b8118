#pragma once

#include "sparse/linear_system.hpp"
#include "sparse/solver/attempt.hpp"
#include "sparse/solver/strategy.hpp"

namespace sparsec {

/// Solves A X = B in batches of iterations. Where the options leave a choice open, it makes one,
/// falls back on others when that fails, and says so in the log. All ranks call each method
/// together.
template <class T>
class Solver {
 public:
  /// The system is in the order in which the ranks work on it. Call `start` next, or restore the
  /// fields. With a `lender`, which must outlive this, it takes that one's scaling and
  /// preconditioner.
  Solver(const Communicator& comm, Queue& queue, Log& log, LinearSystem<T> system,
         const MatrixFacts& facts, RowOrder order, SolverOptions options,
         const Solver* lender = nullptr);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver() = default;

  void start();

  /// Runs at most so many iterations, and returns the estimated relative residual after each.
  std::span<const double> advance(std::int64_t iterations);

  /// Solves for other right-hand sides, from a guess in x, with all that is set up already. Both
  /// are in the ranks' order, and stay on the device. Iterations count from 0, and a choice that
  /// was fallen back on stays. Returns whether it converged; x changes only then.
  bool solve(const Vectors<T>& rhs, Vectors<T>& x);

  /// After a `solve` that failed: goes back to the choice of the last that converged, or the first.
  void retreat();

  /// A started solver for another matrix in the same order, with these options. Nothing that it
  /// does changes this one's results.
  std::unique_ptr<Solver> for_matrix(MatrixRows<T> rows, Log& log) const;

  /// The same for a matrix near this one's, with no set-up: it borrows the preconditioner.
  std::unique_ptr<Solver> for_nearby_matrix(MatrixRows<T> rows, Log& log,
                                            std::int64_t most_iterations) const;

  /// Has the present iterate judged, before a solve that is still running is ended.
  void settle();

  SolverStatus status() const { return attempt_ ? attempt_->status() : refusal_; }
  std::int64_t iteration() const { return iteration_; }
  const Strategy& strategy() const { return strategy_; }
  const MatrixFacts& facts() const { return facts_; }
  const Referee<T>& referee() const { return referee_; }
  const std::string& format_name() const { return matrix_.format_name(); }
  const RowOrder& order() const { return order_; }
  /// How many preconditioners or factorisations it has made.
  std::int64_t setups() const { return setups_; }
  /// The parts of the set-up that start from compressed rows where tasks work on them.
  struct Seconds {
    double format = 0;
    double preconditioner = 0;
  };
  const Seconds& seconds() const { return seconds_; }
  /// Why it has not converged, and what to try.
  std::string failure() const;
  std::optional<double> condition_estimate();

  /// The best one for each right-hand side, in the input's order.
  DenseRows<T> solution();

  /// If a restored solve had another method, preconditioner or tolerance, it starts again from its
  /// x.
  void fields(Archive& archive);

  /// All that one `solve` leaves to the next, as of the last that converged. Restore it before
  /// `start`. What was tried on a matrix with another `label` is forgotten.
  void choice_fields(Archive& archive, std::string_view label);

 private:
  LinearSystem<T> system_of(MatrixRows<T> rows) const;
  std::string goal() const;
  Scaling scale_matrix();
  Strategy::Costs costs() const;
  Matrix<T> store_matrix();
  AmgOptions amg_options() const;
  std::unique_ptr<Preconditioner<T>> set_up();
  void make_attempt();
  void begin_anew();
  bool single_cycle_fails() const;
  std::unique_ptr<Preconditioner<T>> factor();
  /// Moves on while the current choice has failed or is too slow, and there is another.
  void fall_back();
  std::string terms() const;

  const Communicator* comm_;
  Queue* queue_;
  Pool::Thrift thrift_{queue_->pool()};  ///< each stage of a solve has sizes of its own
  Log* log_;
  const Solver* lender_;
  SolverOptions options_;
  MatrixFacts facts_;
  RowOrder order_;
  MatrixRows<T> rows_;                               ///< for the preconditioners and the referee
  std::optional<DenseRows<double>> near_nullspace_;  ///< of the matrix before it was scaled
  bool is_scaled_ = false;
  Scaling scaling_;  ///< until the referee takes it
  Seconds seconds_;
  std::optional<DeviceRows<T>> device_rows_;  ///< until the first preconditioner is made
  Matrix<T> matrix_;
  Referee<T> referee_;
  Vectors<T> x_;
  Strategy strategy_;
  Strategy proven_ = strategy_;  ///< as the last `solve` that converged left it
  double proven_condition_ = 0;
  std::int64_t setups_ = 0;
  std::unique_ptr<Attempt<T>> attempt_;
  SolverStatus refusal_ = SolverStatus::running;  ///< why there is no attempt
  std::int64_t iteration_ = 0;
  double lu_bytes_ = 0;  ///< as predicted for the latest factorisation
  std::vector<double> batch_residuals_;
};

}  // namespace sparsec
