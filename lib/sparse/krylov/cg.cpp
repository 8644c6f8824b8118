#include "sparse/krylov/cg.hpp"

#include <algorithm>
#include <limits>

#include "comm/reduce.hpp"

namespace sparsec {
namespace {

/// Iterations per graph. More spread the cost of a launch; the rest of a batch goes one by one.
constexpr std::int64_t stride = 8;
constexpr std::int64_t most_idle_starts = 3;
constexpr std::size_t most_coefficients = 20000;

}  // namespace

template <class T>
ConjugateGradient<T>::ConjugateGradient(
    const Communicator& comm, Queue& queue, CsrMatrix<T>& matrix, Referee<T>& referee,
    Buffer<T> initial_guess, const std::optional<std::vector<RealOf<T>>>& inverse_diagonal)
    : comm_(&comm),
      queue_(&queue),
      matrix_(&matrix),
      referee_(&referee),
      preconditioned_(inverse_diagonal.has_value()),
      x_(std::move(initial_guess)),
      r_(x_.size()),
      p_(x_.size()),
      q_(x_.size()) {
  if (inverse_diagonal) {
    shares_weights_ = std::ranges::equal(*inverse_diagonal, queue.fetch(referee.row_weights()));
    if (!shares_weights_) queue.assign(inverse_diagonal_, *inverse_diagonal);
  }
  queue.submit(kernels::Clear<kernels::CgRecord>{}, write(history_));
  // On several ranks MPI stands between any two tasks, so there is nothing to record.
  if (comm.size() == 1) {
    stride_of_iterations_ = queue.record([&] {
      for (std::int64_t k = 0; k < stride; ++k) submit_iteration();
    });
  }
  restart();
}

template <class T>
void ConjugateGradient<T>::submit_iteration() {
  // q = A p, and the curvature p.q
  matrix_->multiply(halted_, p_, q_, product_);
  sum_over_ranks(*comm_, *queue_, product_);

  // alpha = rho / curvature, r -= alpha q, and the new rho = r.z
  queue_->submit(kernels::CgResidual<T>{}, read(halted_), read(device_state_), read(product_),
                 read(preconditioner()), read(referee_->row_weights()), read(q_), read_write(r_),
                 write(step_), write(sums_));
  sum_over_ranks(*comm_, *queue_, sums_);

  // x += alpha p, beta = new rho / rho, and p = z + beta p
  queue_->submit(kernels::CgDirection<T>{}, read(step_), read(sums_), read(preconditioner()),
                 read(r_), read_write(x_), read_write(p_), read_write(device_state_),
                 read_write(halted_), read_write(history_));
}

template <class T>
void ConjugateGradient<T>::restart() {
  const Residuals now = referee_->judge(x_, r_);
  queue_->submit(kernels::CgStart<T>{}, read(preconditioner()), read(r_), write(p_),
                 write(product_));
  sum_over_ranks(*comm_, *queue_, product_);

  const bool halved = referee_->score(now) < score_to_halve_ / 2;
  idle_starts_ = halved ? 0 : idle_starts_ + 1;
  if (halved) score_to_halve_ = referee_->score(now);
  status_ = SolverStatus::running;
  if (idle_starts_ >= most_idle_starts) status_ = SolverStatus::stagnated;
  if (referee_->satisfied()) status_ = SolverStatus::converged;

  // After a miss, aim lower, to leave room for rounding. But one run of the recurrence cannot gain
  // more digits than the type has.
  const double aim = referee_->target() / (starts_++ == 0 ? 1 : 4);
  const double floor = std::numeric_limits<RealOf<T>>::epsilon() * referee_->score(now);
  state_ = {state_.iteration, queue_->fetch(product_)[0], 0,
            referee_->squares_at({std::max(aim, floor), std::max(aim, floor)})};
  queue_->set(device_state_, state_);
  queue_->set(halted_, kernels::cg_halt::running);
}

template <class T>
std::span<const double> ConjugateGradient<T>::advance(std::int64_t iterations) {
  const std::int64_t first = state_.iteration;
  run_iterations(std::min(iterations, audit_interval - first % audit_interval));
  queue_->prefetch(halted_);
  queue_->prefetch(history_);
  state_ = queue_->fetch(device_state_)[0];
  collect_history(first);

  const kernels::HaltFlag halt = queue_->fetch(halted_)[0];
  if (halt == kernels::cg_halt::small_residual) {
    restart();
  } else if (halt != kernels::cg_halt::running) {
    status_ =
        halt == kernels::cg_halt::indefinite ? SolverStatus::indefinite : SolverStatus::not_finite;
    audit();
  } else if (state_.iteration % audit_interval == 0) {
    audit();
  }
  return batch_residuals_;
}

template <class T>
void ConjugateGradient<T>::run_iterations(std::int64_t count) {
  for (; stride_of_iterations_ && count >= stride; count -= stride) {
    queue_->replay(*stride_of_iterations_);
  }
  for (; count > 0; --count) {
    submit_iteration();
    // Halted iterations cost next to nothing, except for their messages.
    const bool time_to_look = comm_->size() > 1 && count % stride == 0;
    if (time_to_look && queue_->fetch(halted_)[0] != kernels::cg_halt::running) return;
  }
}

template <class T>
void ConjugateGradient<T>::collect_history(std::int64_t from_iteration) {
  const auto history = queue_->fetch(history_);
  batch_residuals_.clear();
  for (std::int64_t k = from_iteration + 1; k <= state_.iteration; ++k) {
    const kernels::CgRecord& record = history[k % audit_interval];
    batch_residuals_.push_back(referee_->plain_residual_at(record.residual_square));
    if (starts_ == 1 && coefficients_.size() < most_coefficients) {
      coefficients_.push_back({record.alpha, record.beta});
    }
  }
}

template <class T>
void ConjugateGradient<T>::audit() {
  referee_->judge(x_, q_);
  if (referee_->satisfied()) status_ = SolverStatus::converged;
}

template <class T>
std::optional<double> ConjugateGradient<T>::condition_estimate() const {
  const bool broke_down =
      status_ == SolverStatus::indefinite || status_ == SolverStatus::not_finite;
  if (coefficients_.empty() || broke_down) return std::nullopt;
  return estimate_condition(coefficients_);
}

template <class T>
void ConjugateGradient<T>::fields(Archive& archive) {
  referee_->fields(archive);
  archive.rows<RealOf<T>>("x", x_);
  archive.rows<RealOf<T>>("r", r_);
  archive.rows<RealOf<T>>("p", p_);
  archive.value("iteration", state_.iteration);
  archive.value("rho", state_.rho);
  archive.value("curvature", state_.last_curvature);
  archive.value("goal", state_.goal.plain);
  archive.value("scaled_goal", state_.goal.scaled);
  archive.value("solver_status", status_);
  archive.value("starts", starts_);
  archive.value("idle_starts", idle_starts_);
  archive.value("score_to_halve", score_to_halve_);
  archive.list<double>("coefficients", coefficients_);

  const Tolerance& tolerance = referee_->tolerance();
  const std::string terms =
      fmt::format("preconditioned {}, rtol {}, atol {}, both norms {}", preconditioned_,
                  tolerance.relative, tolerance.absolute, tolerance.both_norms);
  std::string saved_terms = terms;
  archive.value("terms", saved_terms);
  if (!archive.restoring()) return;

  queue_->set(device_state_, state_);
  if (saved_terms != terms) {
    starts_ = 0;
    score_to_halve_ = HUGE_VAL;
    coefficients_.clear();
    restart();
  }
}

template class ConjugateGradient<float>;
template class ConjugateGradient<double>;

}  // namespace sparsec
