#include "sparse/solver/attempt.hpp"

#include <limits>

namespace sparsec {
namespace {

using kernels::Halt;

constexpr std::int64_t most_idle_starts = 3;

/// After a miss the goal is set this much lower than seems needed, to leave room for rounding.
constexpr double margin_after_miss = 3;

/// One run of a recurrence cannot gain more digits than the type has.
template <class T>
constexpr double most_gain = 4 * std::numeric_limits<RealOf<T>>::epsilon();

/// With less gain than this, a method stands still.
constexpr double least_gain = 1.001;

/// A residual that has grown by this has lost all that it could have gained.
constexpr double most_growth = 1e12;

}  // namespace

template <class T>
Attempt<T>::Attempt(const Inputs& inputs, std::string_view method,
                    std::shared_ptr<Preconditioner<T>> preconditioner, std::size_t restart,
                    std::int64_t iteration)
    : in_(inputs),
      preconditioner_(std::move(preconditioner)),
      method_(make_method<T>(
          method, {in_.comm, in_.queue, in_.matrix, *preconditioner_, progress_, in_.x, restart})),
      r_(in_.x.shape()),
      iteration_(iteration),
      standings_(in_.x.count()) {
  in_.queue.set(progress_.iteration, iteration);
  in_.queue.assign(progress_.history, std::vector<double>(audit_interval));
  // On several ranks MPI stands between any two tasks, so there is nothing to record.
  const bool can_record = in_.queue.worker() == Worker::cuda && in_.comm.size() == 1;
  if (!can_record || !preconditioner_->is_recordable()) return;
  if (preconditioner_->inverse_diagonal() != nullptr) stride_ = 8;
  recording_ = in_.queue.record([&] {
    for (std::int64_t k = 0; k < stride_; ++k) method_->submit_iteration();
  });
}

template <class T>
void Attempt<T>::start() {
  begin(in_.referee.judge(in_.x, r_), 1);
  keep_pace();
}

template <class T>
void Attempt<T>::start_over() {
  iteration_ = 0;
  in_.queue.set(progress_.iteration, iteration_);
  std::ranges::fill(standings_, Standing{});
  pace_ = {};
  start();
}

template <class T>
void Attempt<T>::begin(std::span<const Residuals> judged, double margin) {
  const std::vector<double> sizes = method_->start(r_);
  std::vector<kernels::Track> tracks;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    standings_[k].last_score = judged[k].score;
    standings_[k].first_estimate = sizes[k];
    const double gain = std::max(in_.referee.target(k) / judged[k].score / margin, most_gain<T>);
    const bool has_size = std::isnormal(sizes[k]);
    tracks.push_back(
        {has_size ? sizes[k] : 0, gain * sizes[k], has_size ? judged[k].plain / sizes[k] : 0});
  }
  in_.queue.assign(progress_.tracks, tracks);
  release();
}

template <class T>
void Attempt<T>::release(std::span<const Halt> held) {
  std::vector<Halt> flags(standings_.size() + 1, Halt::reached_goal);
  for (std::size_t k = 0; k < standings_.size(); ++k) {
    if (in_.referee.satisfied(k)) standings_[k].status = SolverStatus::converged;
    if (standings_[k].status != SolverStatus::running) continue;
    flags[k] = held.empty() ? Halt::running : held[k];
    if (flags[k] == Halt::running) flags.back() = Halt::running;
  }
  in_.queue.assign(progress_.halts.flags, flags);
}

template <class T>
std::span<const double> Attempt<T>::advance(std::int64_t iterations) {
  Queue& queue = in_.queue;
  const std::int64_t first = iteration_;
  run_iterations(std::min(
      {iterations, interval_ - first % interval_, method_->cycle_length().value_or(iterations)}));
  queue.prefetch(progress_.halts.flags);
  queue.prefetch(progress_.history);
  iteration_ = queue.fetch(progress_.iteration)[0];
  const auto history = queue.fetch(progress_.history);
  batch_residuals_.clear();
  for (std::int64_t k = first + 1; k <= iteration_; ++k)
    batch_residuals_.push_back(history[k % audit_interval]);

  if (iteration_ % interval_ == 0) {
    if (!has_halted()) audit();
    keep_pace();
  }
  if (status() == SolverStatus::running && has_halted()) look();
  return batch_residuals_;
}

template <class T>
void Attempt<T>::run_iterations(std::int64_t count) {
  while (count > 0) {
    const bool as_graph = recording_ && count >= stride_;
    as_graph ? in_.queue.replay(*recording_) : method_->submit_iteration();
    count -= as_graph ? stride_ : 1;
    // A few halted kernels cost less than a wait for the flag. Messages or many launches do not.
    if (stride_ == 1 && has_halted()) return;
  }
}

template <class T>
bool Attempt<T>::has_halted() {
  return in_.queue.fetch(progress_.halts.flags).back() != Halt::running;
}

template <class T>
void Attempt<T>::audit() {
  in_.referee.judge(method_->iterate(), r_);
  release(in_.queue.fetch(progress_.halts.flags));
}

template <class T>
void Attempt<T>::look() {
  const Vectors<T>& x = method_->iterate();
  const std::vector<Residuals> judged = in_.referee.judge(x, r_);
  const auto halts = in_.queue.fetch(progress_.halts.flags);
  const auto tracks = in_.queue.on_host(read_write(progress_.tracks));
  std::vector<double> sizes;
  bool must_restart = false;
  double worst = 0;
  for (std::size_t k = 0; k < standings_.size(); ++k) {
    const bool is_running = standings_[k].status == SolverStatus::running;
    worst = std::max(worst, is_running ? judged[k].plain : in_.referee.best(k).plain);
    if (!is_running || in_.referee.satisfied(k)) continue;
    if (halts[k] == Halt::reached_goal && can_go_on(k, tracks[k], judged[k].score)) continue;
    if (halts[k] != Halt::end_of_cycle || !std::isfinite(judged[k].score)) {
      if (sizes.empty()) sizes = norms(in_.comm, in_.queue, x);
      count_restart(k, halts[k], judged[k].score, sizes[k]);
    }
    must_restart = must_restart || standings_[k].status == SolverStatus::running;
  }
  if (!batch_residuals_.empty() && std::isfinite(worst)) batch_residuals_.back() = worst;
  if (must_restart) {
    copy(in_.queue, x, in_.x);
    begin(judged, margin_after_miss);
  } else {
    release();
  }
}

template <class T>
bool Attempt<T>::can_go_on(std::size_t k, kernels::Track& track, double score) {
  Standing& standing = standings_[k];
  const double floor = most_gain<T> * standing.first_estimate;
  if (track.estimate <= floor || score >= standing.last_score / 2) return false;
  track.goal = std::max(track.estimate * in_.referee.target(k) / score / margin_after_miss, floor);
  standing.last_score = score;
  return true;
}

template <class T>
void Attempt<T>::count_restart(std::size_t k, Halt halt, double score, double size) {
  Standing& standing = standings_[k];
  if (halt == Halt::indefinite) {
    give_up(k, SolverStatus::indefinite);
  } else if (!std::isfinite(score)) {
    give_up(k, SolverStatus::not_finite);
  } else if (score < standing.score_to_halve / 2) {
    standing = {.score_to_halve = score, .size_then = size};
  } else if (++standing.idle_starts < most_idle_starts) {
    return;
  } else if (halt != Halt::reached_goal) {
    give_up(k, halt == Halt::breakdown ? SolverStatus::breakdown : SolverStatus::not_finite);
  } else if (std::abs(size - standing.size_then) > standing.size_then / 4 &&
             score > 1000 * most_gain<T>) {
    // x moves far while its residual stays, so it moves along a null vector.
    standing.status = SolverStatus::singular;
  } else {
    give_up(k, SolverStatus::stagnated);
  }
}

template <class T>
void Attempt<T>::abandon() {
  for (Standing& standing : standings_) {
    if (standing.status == SolverStatus::running) standing.status = SolverStatus::too_slow;
  }
}

template <class T>
void Attempt<T>::give_up(std::size_t k, SolverStatus status) {
  standings_[k].status = in_.referee.is_at_rounding_level(k) ? SolverStatus::out_of_reach : status;
}

template <class T>
void Attempt<T>::keep_pace() {
  const auto tracks = in_.queue.fetch(progress_.tracks);
  double gap = 1;
  double estimate = 0;
  for (std::size_t k = 0; k < standings_.size(); ++k) {
    if (standings_[k].status != SolverStatus::running) continue;
    if (tracks[k].estimate > most_growth * standings_[k].first_estimate)
      give_up(k, SolverStatus::diverged);
    gap = std::max(gap, in_.referee.best(k).score / std::max(in_.referee.target(k), most_gain<T>));
    estimate += tracks[k].estimate;
  }
  pace_.add(iteration_, gap, estimate);
  const auto patience = method_->patience();
  for (std::size_t k = 0;
       patience && pace_.has_gained_less(least_gain, *patience) && k < standings_.size(); ++k) {
    if (standings_[k].status == SolverStatus::running) give_up(k, SolverStatus::stagnated);
  }
  release(in_.queue.fetch(progress_.halts.flags));
}

template <class T>
bool Attempt<T>::needs_more_than(double iterations) {
  if (iteration_ % interval_ != 0 || pace_.iterations_needed() <= iterations) return false;
  // CG's residual may rise for long while its error falls, but its condition estimate gives a
  // bound.
  const auto condition = condition_estimate();
  if (!condition) return true;
  const double bound = std::sqrt(*condition) / 2 * std::log(2 * pace_.marks.front().gap);
  return bound - pace_.iterations_done() > iterations;
}

template <class T>
SolverStatus Attempt<T>::status() const {
  SolverStatus all = SolverStatus::converged;
  for (const Standing& standing : standings_) {
    if (standing.status == SolverStatus::running) return standing.status;
    if (all == SolverStatus::converged) all = standing.status;
  }
  return all;
}

template <class T>
void Attempt<T>::fields(const VectorArchive<T>& saved) {
  Archive& archive = saved.archive;
  archive.list<std::int32_t>("halts", progress_.halts.flags);
  archive.list<double>("tracks", progress_.tracks);
  archive.list<std::uint64_t>("standings", standings_);
  archive.list<double>("pace", pace_.marks);
  method_->fields(saved);
}

#define SPARSEC_INSTANTIATE(T) template class Attempt<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
