#pragma once

#include <optional>

#include "driver/simulation.hpp"

namespace sparsec {

/// Why a run stops early. If ranks see different reasons, the later one here wins: a request to
/// stop must not be undone by a requeue.
enum class Stop { none, wall_limit, slurm_limit, usr1, term, stop_after, stop_file, interrupt };

Outcome outcome_of(Stop stop);

/// Call this first of all. It keeps an early USR1 for later, and makes a closed pipe or a file size
/// limit into a failed write, where either would kill the process.
void guard_against_signals();

/// Keeps a TERM for later too, in a command that will end with a checkpoint.
void catch_termination();

/// What this rank knows of reasons to stop. From its making on, TERM and INT are such reasons too;
/// a second INT ends the process at once.
class StopConditions {
 public:
  /// Only the root looks for the stop file, and asks Slurm.
  StopConditions(const Workplace& workplace, std::optional<Path> stop_file);

  /// `seconds_ahead` is how long one more batch and a checkpoint should take.
  Stop check(std::int64_t steps_done, bool has_advanced, double seconds_ahead);

  /// From 0 to 1, of the time until the first limit; 0 if there is none.
  double share_of_time_used() const { return clock_->seconds() / deadline_; }

  /// How many more steps run.stop_after allows.
  std::int64_t steps_left(std::int64_t steps_done) const;

  /// Removes the stop file, so that it stops only one run.
  void acknowledge(Stop stop) const;

 private:
  const Stopwatch* clock_;
  double deadline_;  ///< on that clock
  Stop at_deadline_ = Stop::wall_limit;
  std::int64_t stop_after_;
  std::optional<Path> stop_file_;
  double next_look_ = 0;
};

}  // namespace sparsec
