#pragma once

#include <span>

#include "sparse/krylov/method.hpp"
#include "sparse/solver/pace.hpp"
#include "sparse/solver/referee.hpp"

namespace sparsec {

/// Runs one method with one preconditioner until it succeeds or can do no more.
///
/// The method's own estimate only says when to ask the referee. If the true residual is still too
/// large, the method goes on to a lower goal while that helps. Then it starts again from x, until
/// that stops helping too.
template <class T>
class Attempt {
 public:
  /// The referee sees every iterate whose number is a multiple of this, so that a good one is on
  /// hand if the solve fails later. A batch never passes such a number.
  static constexpr std::int64_t audit_interval = 128;

  struct Inputs {
    const Communicator& comm;
    Queue& queue;
    Matrix<T>& matrix;
    Referee<T>& referee;
    Vectors<T>& x;
  };

  /// Call `start` next, or restore the fields.
  Attempt(const Inputs& inputs, std::string_view method,
          std::shared_ptr<Preconditioner<T>> preconditioner, std::size_t restart,
          std::int64_t iteration);

  void start();

  /// Begins at iteration 0, for right-hand sides that the referee has just been given.
  void start_over();

  const std::shared_ptr<Preconditioner<T>>& preconditioner() const { return preconditioner_; }

  /// Runs at most so many iterations, and returns the estimated relative residual after each. How
  /// the iterations are cut into calls makes no difference to the bits.
  std::span<const double> advance(std::int64_t iterations);

  /// Has the referee judge the present iterate.
  void audit();

  /// Ends the recurrences that are still running, as too slow.
  void abandon();

  const Vectors<T>& iterate() { return method_->iterate(); }

  /// While any right-hand side is running, that; then the first failure, if there is one.
  SolverStatus status() const;
  std::int64_t iteration() const { return iteration_; }

  /// Whether more than so many iterations are still needed, by the pace so far. It may be true only
  /// just after an audit.
  bool needs_more_than(double iterations);
  /// Whether it has stopped gaining as a multigrid cycle should, as of the last audit.
  bool lags_behind_multigrid() const { return pace_.has_gained_less(100, interval_); }
  double iterations_needed() const { return pace_.iterations_needed(); }

  /// The largest that the method has made, or that it was told of.
  std::optional<double> condition_estimate() {
    return std::max(method_->condition_estimate(), known_condition_);
  }
  void know_condition(double estimate) { known_condition_ = estimate; }

  void fields(const VectorArchive<T>& saved);

 private:
  /// How one right-hand side stands.
  struct Standing {
    SolverStatus status = SolverStatus::running;
    std::int64_t idle_starts = 0;  ///< in a row, that did not halve the score
    double score_to_halve = HUGE_VAL;
    double size_then = 0;          ///< of x, when it had that score
    double last_score = HUGE_VAL;  ///< at the latest start or miss
    double first_estimate = 0;     ///< at the latest start
  };

  void run_iterations(std::int64_t count);
  bool has_halted();
  /// Once all recurrences have halted, decides how each goes on.
  void look();
  void begin(std::span<const Residuals> judged, double margin);
  /// After a miss, lowers the goal if the recurrence still follows the true residual.
  bool can_go_on(std::size_t k, kernels::Track& track, double score);
  void count_restart(std::size_t k, kernels::Halt halt, double score, double size);
  void keep_pace();
  void give_up(std::size_t k, SolverStatus status);
  /// Lets the recurrences run that are still needed.
  void release(std::span<const kernels::Halt> held = {});

  Inputs in_;
  std::shared_ptr<Preconditioner<T>> preconditioner_;
  SolverProgress progress_;
  std::unique_ptr<Method<T>> method_;
  Vectors<T> r_;
  /// Between audits. A cycle's iterations are few and costly, so they are watched more closely.
  std::int64_t interval_ = preconditioner_->is_cycle() ? audit_interval / 2 : audit_interval;
  /// Iterations that go to the device as one graph.
  std::int64_t stride_ = 1;
  std::optional<Recording> recording_;

  std::int64_t iteration_;
  std::vector<Standing> standings_;
  Pace pace_;
  std::optional<double> known_condition_;
  std::vector<double> batch_residuals_;
};

}  // namespace sparsec
