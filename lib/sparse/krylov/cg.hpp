#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/sparse/cg.hpp"
#include "sparse/krylov/condition.hpp"
#include "sparse/krylov/referee.hpp"

namespace sparsec {

/// Checkpoints hold these numbers.
enum class SolverStatus {
  running = 0,
  converged = 1,
  stagnated = 2,  ///< rounding keeps the true residual above the tolerance
  indefinite = 3,
  not_finite = 4,
};

/// Conjugate gradients with a diagonal preconditioner, for definite matrices of either sign.
///
/// The recurrence's residual only says when to ask the referee. If the true residual is then still
/// too large, CG starts again from x, until that stops helping.
template <class T>
class ConjugateGradient {
 public:
  /// The referee sees every iterate whose number is a multiple of this, so that a good one is on
  /// hand if the solve fails later. A batch never passes such a number.
  static constexpr std::int64_t audit_interval = 128;

  /// With no inverse diagonal there is no preconditioner.
  ConjugateGradient(const Communicator& comm, Queue& queue, CsrMatrix<T>& matrix,
                    Referee<T>& referee, Buffer<T> initial_guess,
                    const std::optional<std::vector<RealOf<T>>>& inverse_diagonal);

  /// Runs at most so many iterations, and returns the recurrence's relative residual after each.
  /// How the iterations are cut into calls makes no difference to the bits.
  std::span<const double> advance(std::int64_t iterations);

  /// Has the referee judge the present iterate.
  void audit();

  SolverStatus status() const { return status_; }
  std::int64_t iteration() const { return state_.iteration; }
  std::optional<double> condition_estimate() const;

  /// If a restored solve had another preconditioner or tolerance, CG starts again from its x.
  void fields(Archive& archive);

 private:
  void submit_iteration();
  void run_iterations(std::int64_t count);
  void collect_history(std::int64_t from_iteration);
  /// Judges x, and unless that ends the solve, starts the recurrence from its true residual.
  void restart();

  const Buffer<RealOf<T>>& preconditioner() const {
    return shares_weights_ ? referee_->row_weights() : inverse_diagonal_;
  }

  const Communicator* comm_;
  Queue* queue_;
  CsrMatrix<T>* matrix_;
  Referee<T>* referee_;
  bool preconditioned_;
  /// Where each row's largest entry is on the diagonal, one array serves for both and is read once.
  bool shares_weights_ = false;
  Buffer<RealOf<T>> inverse_diagonal_;

  Buffer<T> x_;
  Buffer<T> r_;
  Buffer<T> p_;
  Buffer<T> q_;
  Buffer<kernels::HaltFlag> halted_;
  Buffer<kernels::CgState> device_state_;
  Buffer<double> product_{1};
  Buffer<kernels::CgStep> step_{1};
  Buffer<kernels::CgSums> sums_{1};
  Buffer<kernels::CgRecord> history_{audit_interval};
  std::optional<Recording> stride_of_iterations_;

  kernels::CgState state_{};  ///< equal to device_state_ between batches
  SolverStatus status_ = SolverStatus::running;
  std::int64_t starts_ = 0;
  std::int64_t idle_starts_ = 0;  ///< in a row, that did not halve the residual
  double score_to_halve_ = HUGE_VAL;
  std::vector<CgCoefficients> coefficients_;  ///< up to the first restart
  std::vector<double> batch_residuals_;
};

}  // namespace sparsec
