#include "sparse/solver/solver.hpp"

#include <omp.h>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "sparse/preconditioners/exact_lu.hpp"
#include "sparse/solver/failure.hpp"

namespace sparsec {

template <class T>
Solver<T>::Solver(const Communicator& comm, Queue& queue, Log& log, LinearSystem<T> system,
                  const MatrixFacts& facts, RowOrder order, SolverOptions options,
                  const Solver* lender)
    : comm_(&comm),
      queue_(&queue),
      log_(&log),
      lender_(lender),
      options_(std::move(options)),
      facts_(facts),
      order_(std::move(order)),
      rows_(std::move(system.matrix)),
      near_nullspace_(std::move(system.near_nullspace)),
      scaling_(scale_matrix()),
      matrix_(store_matrix()),
      referee_(comm, queue, matrix_, rows_, std::move(scaling_), std::move(system.rhs),
               options_.tolerance),
      x_(referee_.from_user(std::move(system.initial))),
      strategy_(facts_, options_.choice, costs()) {
  options_.restart = std::min(options_.restart, facts.rows);
  if (x_.count() * divide_up<std::size_t>(options_.restart, 8) > Vectors<T>::max_count) {
    throw input_error("{} are too many to solve at once; split them over several runs",
                      counted(x_.count(), "right-hand side"));
  }
  if (strategy_.current().preconditioner != "amg" || lender != nullptr) device_rows_.reset();
  // Multigrid's set-up has a use for what the conversions took.
  if (!device_rows_ || queue.has_device()) queue.pool().trim();
}

template <class T>
Matrix<T> Solver<T>::store_matrix() {
  const DeviceRows<T>& rows = device_rows_.emplace(to_device(*comm_, *queue_, rows_, true));
  queue_->wait();
  const ScopedTimer timer(seconds_.format);
  return {*comm_, *queue_, rows, options_.format};
}

template <class T>
Scaling Solver<T>::scale_matrix() {
  if (lender_ != nullptr) return scale_like(*comm_, rows_, lender_->referee_.scaling());
  const bool needs_symmetry = options_.choice.method == "cg" ||
                              options_.choice.method == "minres" ||
                              Strategy::begins_with_multigrid(facts_, options_.choice);
  const ScalingKind kind =
      facts_.symmetric() || needs_symmetry ? ScalingKind::symmetric : ScalingKind::general;
  Scaling scaling = equilibrate(*comm_, rows_, options_.may_scale ? kind : ScalingKind::none);
  is_scaled_ = comm_->any(!scaling.rows.empty());
  if (!is_scaled_) return scaling;
  log_->info(
      "the matrix is badly scaled, so it is equilibrated; the final residuals are those of the "
      "given system");
  // A few huge entries that are symmetric may have hidden all the others.
  if (facts_.symmetric()) facts_.asymmetry = examine(*comm_, rows_).asymmetry;
  return scaling;
}

template <class T>
Strategy::Costs Solver<T>::costs() const {
  const auto lu_flops = [this] {
    const DirectCost cost = direct_cost(*comm_, rows_);
    return cost.bytes <= options_.direct_memory ? cost.flops : HUGE_VAL;
  };
  // A triangular solve runs on one thread, or on a GPU at a small part of its bandwidth.
  const bool has_idle_hardware =
      comm_->any(queue_->worker() == Worker::cuda || omp_get_max_threads() > 4);
  return {options_.sweeps == 0 && has_idle_hardware, lu_flops};
}

template <class T>
void Solver<T>::start() {
  if (const std::string story = strategy_.story(); !story.empty()) log_->info("auto: {}", story);
  make_attempt();
  if (attempt_ && proven_condition_ > 0) attempt_->know_condition(proven_condition_);
  if (attempt_) attempt_->start();
  fall_back();
}

template <class T>
bool Solver<T>::solve(const Vectors<T>& rhs, Vectors<T>& x) {
  iteration_ = 0;
  referee_.pose(rhs, x, x_);
  if (attempt_) {
    attempt_->start_over();
    fall_back();
  } else {
    Vectors<T> r(x_.shape());
    referee_.judge(x_, r);
  }
  // A warm start often needs few iterations, and those submitted beyond them are not free.
  for (std::int64_t batch = 8;
       status() == SolverStatus::running && iteration_ < options_.max_iterations;
       batch = std::min(2 * batch, Attempt<T>::audit_interval)) {
    advance(batch);
  }
  settle();
  if (status() != SolverStatus::converged) return false;
  referee_.copy_solution(x);
  proven_ = strategy_;
  proven_condition_ = condition_estimate().value_or(0);
  return true;
}

template <class T>
void Solver<T>::retreat() {
  const Strategy failed = std::exchange(strategy_, proven_);
  if (failed.current() == strategy_.current() &&
      failed.needs_double_cycle() == strategy_.needs_double_cycle())
    return;
  iteration_ = 0;
  clear(*queue_, x_);
  start();
}

template <class T>
LinearSystem<T> Solver<T>::system_of(MatrixRows<T> rows) const {
  const DenseRows<T> zeros{x_.count(), std::vector<T>(x_.count() * x_.length())};
  return {std::move(rows), zeros, zeros, near_nullspace_};
}

template <class T>
std::unique_ptr<Solver<T>> Solver<T>::for_matrix(MatrixRows<T> rows, Log& log) const {
  const MatrixFacts facts = examine(*comm_, rows);
  auto solver = std::make_unique<Solver>(*comm_, *queue_, log, system_of(std::move(rows)), facts,
                                         order_, options_);
  solver->start();
  return solver;
}

template <class T>
std::unique_ptr<Solver<T>> Solver<T>::for_nearby_matrix(MatrixRows<T> rows, Log& log,
                                                        std::int64_t most_iterations) const {
  if (!attempt_) return for_matrix(std::move(rows), log);
  SolverOptions options = options_;
  options.choice = strategy_.current();
  // Plain refinement needs factors that are exact.
  if (options.choice.method == "direct") options.choice.method = "gmres";
  options.max_iterations = std::min(options.max_iterations, most_iterations);
  auto solver = std::make_unique<Solver>(*comm_, *queue_, log, system_of(std::move(rows)), facts_,
                                         order_, options, this);
  solver->start();
  return solver;
}

template <class T>
AmgOptions Solver<T>::amg_options() const {
  AmgOptions amg = options_.amg;
  amg.single = amg.single && !strategy_.needs_double_cycle();
  return amg;
}

template <class T>
std::unique_ptr<Preconditioner<T>> Solver<T>::set_up() {
  const ScopedTimer timer(seconds_.preconditioner);
  ++setups_;
  const auto& [method, name] = strategy_.current();
  if (method == "direct") return factor();
  const MultigridInputs<T> multigrid{amg_options(), facts_.symmetric(), &device_rows_,
                                     near_nullspace_ ? &*near_nullspace_ : nullptr,
                                     referee_.scaling().columns};
  const bool definite = method == "cg" || method == "minres";
  auto preconditioner =
      make_preconditioner<T>(name, {*comm_, *queue_, *log_, rows_, order_, x_.count(), definite,
                                    options_.format.block.rows, options_.sweeps, multigrid});
  queue_->wait();
  return preconditioner;
}

template <class T>
void Solver<T>::make_attempt() {
  attempt_.reset();
  const std::string& method = strategy_.current().method;
  const typename Attempt<T>::Inputs inputs{*comm_, *queue_, matrix_, referee_, x_};
  if (lender_ != nullptr) {
    attempt_ = std::make_unique<Attempt<T>>(inputs, method, lender_->attempt_->preconditioner(),
                                            options_.restart, iteration_);
    return;
  }
  auto preconditioner = set_up();
  device_rows_.reset();
  if (!preconditioner) return;
  attempt_ = std::make_unique<Attempt<T>>(inputs, method, std::move(preconditioner),
                                          options_.restart, iteration_);
}

template <class T>
std::unique_ptr<Preconditioner<T>> Solver<T>::factor() {
  SparseLu<T> lu(*comm_, rows_, options_.direct_memory);
  lu_bytes_ = lu.needed_bytes();
  if (lu.state() == LuState::factored || lu.state() == LuState::perturbed) {
    return std::make_unique<ExactLu<T>>(*queue_, std::move(lu));
  }
  refusal_ = lu.state() == LuState::singular ? SolverStatus::singular : SolverStatus::too_large;
  Vectors<T> r(x_.shape());
  referee_.judge(x_, r);
  return nullptr;
}

template <class T>
std::span<const double> Solver<T>::advance(std::int64_t iterations) {
  const auto residuals =
      attempt_->advance(std::min(iterations, options_.max_iterations - iteration_));
  batch_residuals_.assign(residuals.begin(), residuals.end());
  iteration_ = attempt_->iteration();
  fall_back();
  return batch_residuals_;
}

template <class T>
bool Solver<T>::single_cycle_fails() const {
  if (!attempt_ || !attempt_->preconditioner()->is_rounded() || lender_ != nullptr) return false;
  return status() == SolverStatus::running ? attempt_->lags_behind_multigrid()
                                           : status() != SolverStatus::out_of_reach;
}

template <class T>
void Solver<T>::begin_anew() {
  // The factors of a singular matrix drive x far along its null space.
  strategy_.lu_has_failed() ? clear(*queue_, x_) : copy(*queue_, referee_.best_x(), x_);
  make_attempt();
  if (attempt_) attempt_->start();
}

template <class T>
void Solver<T>::fall_back() {
  while (status() != SolverStatus::converged && iteration_ < options_.max_iterations) {
    if (single_cycle_fails()) {
      log_->info(
          "amg: with its cycle in single precision, {} {} at iteration {}; going on in double",
          strategy_.current().method,
          describe(status() == SolverStatus::running ? SolverStatus::too_slow : status()),
          iteration_);
      strategy_.give_up_single_cycle();
      begin_anew();
      continue;
    }
    if (strategy_.is_spent()) return;
    const SolverChoice failed = strategy_.current();
    SolverStatus why = status();
    if (why == SolverStatus::running) {
      if (!attempt_->needs_more_than(strategy_.allowance(options_.max_iterations - iteration_)))
        return;
      why = SolverStatus::too_slow;
    }
    const double needed = attempt_ ? attempt_->iterations_needed() : 0;
    if (!strategy_.move_on(why, needed)) {
      if (attempt_) attempt_->abandon();
      return;
    }
    if (strategy_.current() == failed) return;

    log_->info("auto: {} {} at iteration {}, with a residual of {:.1e}; going on with {}",
               describe(failed), describe(why), iteration_, referee_.worst().score,
               describe(strategy_.current()));
    begin_anew();
  }
}

template <class T>
void Solver<T>::settle() {
  if (status() == SolverStatus::running) attempt_->audit();
}

template <class T>
std::optional<double> Solver<T>::condition_estimate() {
  const bool is_sound =
      status() != SolverStatus::indefinite && status() != SolverStatus::not_finite;
  return attempt_ && is_sound ? attempt_->condition_estimate() : std::nullopt;
}

template <class T>
std::string Solver<T>::failure() const {
  std::size_t worst = 0;
  for (std::size_t k = 0; k < x_.count(); ++k) {
    if (referee_.satisfied(worst) ||
        (!referee_.satisfied(k) && referee_.best(k).score > referee_.best(worst).score))
      worst = k;
  }
  const std::string reason =
      explain({status(), iteration_, referee_.best(worst).score, referee_.target(worst), lu_bytes_},
              strategy_, facts_);
  return x_.count() == 1 ? reason
                         : fmt::format("{} (right-hand side {} is the worst)", reason, worst + 1);
}

template <class T>
DenseRows<T> Solver<T>::solution() {
  const DenseRows<T> x = referee_.solution();
  return order_.is_input_order() ? x : order_.to_input(x);
}

/// A recurrence can go on only if these are as they were.
template <class T>
std::string Solver<T>::terms() const {
  const auto& [method, preconditioner] = strategy_.current();
  const auto& [relative, absolute, both_norms] = options_.tolerance;
  std::string text = fmt::format("{}, {}, rtol {}, atol {}, both norms {}, scaled {}", method,
                                 preconditioner, relative, absolute, both_norms, is_scaled_);
  if (method == "gmres") text += fmt::format(", restart {}", options_.restart);
  if (preconditioner == "point-block-jacobi")
    text += fmt::format(", block {}", options_.format.block.rows);
  if (preconditioner == "ilu0") {
    text += fmt::format(", sweeps {}, ranks {}, graph {}, block {}", options_.sweeps, comm_->size(),
                        order_.by_graph(), options_.format.block.rows);
  }
  if (preconditioner == "amg") {
    text +=
        fmt::format(", strength {}, degree {}, single {}, modes {}, ranks {}, graph {}, block {}",
                    options_.amg.strength, options_.amg.degree, amg_options().single,
                    near_nullspace_ ? near_nullspace_->width : 0, comm_->size(), order_.by_graph(),
                    options_.format.block.rows);
  }
  return text;
}

template <class T>
std::string Solver<T>::goal() const {
  const auto& [relative, absolute, both_norms] = options_.tolerance;
  return fmt::format("{} {} {}", relative, absolute, both_norms);
}

template <class T>
void Solver<T>::choice_fields(Archive& archive, std::string_view label) {
  proven_.fields(archive, fmt::format("{} {}", goal(), label));
  archive.value("condition", proven_condition_);
  if (archive.restoring()) strategy_ = proven_;
}

template <class T>
void Solver<T>::fields(Archive& archive) {
  const VectorArchive<T> saved{archive, *queue_, order_};
  strategy_.fields(archive, goal());
  archive.value("iteration", iteration_);
  std::string saved_terms = attempt_ ? terms() : "none";
  archive.value("terms", saved_terms);
  const bool goes_on = saved_terms == terms();
  if (!archive.restoring() && status() == SolverStatus::not_finite) archive.spoil();

  referee_.fields(saved, goes_on);
  if (archive.restoring()) {
    x_ = referee_.from_user(saved.rows("x", {x_.count()}));
    make_attempt();
  } else {
    saved.rows("x", referee_.to_user(attempt_ ? attempt_->iterate() : x_));
  }
  if (attempt_ && goes_on) {
    attempt_->fields(saved);
  } else if (attempt_) {
    attempt_->start();
  }
  if (archive.restoring()) fall_back();
}

#define SPARSEC_INSTANTIATE(T) template class Solver<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
