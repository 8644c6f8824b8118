#include "driver/stop_conditions.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <limits>

#include "core/text.hpp"
#include "driver/slurm.hpp"

namespace sparsec {
namespace {

/// For the ranks to exit, and the batch script to ask for a requeue.
constexpr double seconds_to_leave_a_job = 10;

/// A signal handler can reach nothing but static storage.
std::atomic<Stop>& signalled() {
  static constinit std::atomic<Stop> stop{Stop::none};
  return stop;
}

template <Stop Reason>
void catch_as(int signal, unsigned flags = 0) {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { signalled() = std::max(signalled().load(), Reason); };
  action.sa_flags = static_cast<int>(SA_RESTART | flags);
  sigaction(signal, &action, nullptr);
}

}  // namespace

Outcome outcome_of(Stop stop) {
  switch (stop) {
    case Stop::wall_limit:
      return {"stopped", "run.wall_limit is near", ExitCode::out_of_time};
    case Stop::slurm_limit:
      return {"stopped", "the job's time limit is near", ExitCode::out_of_time};
    case Stop::usr1:
      return {"stopped", "received USR1", ExitCode::out_of_time};
    case Stop::term:
      return {"stopped", "received TERM", ExitCode::out_of_time};
    case Stop::stop_after:
      return {"stopped", "reached run.stop_after", ExitCode::stopped};
    case Stop::stop_file:
      return {"stopped", "found a STOP file", ExitCode::stopped};
    default:
      return {"stopped", "received INT", ExitCode::stopped};
  }
}

void guard_against_signals() {
  catch_as<Stop::usr1>(SIGUSR1);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void catch_termination() { catch_as<Stop::term>(SIGTERM); }

StopConditions::StopConditions(const Workplace& workplace, std::optional<Path> stop_file)
    : clock_(&workplace.seconds->total),
      deadline_(workplace.settings->find<double>("run.wall_limit").value_or(HUGE_VAL)),
      stop_after_(workplace.settings->get<std::int64_t>("run.stop_after")),
      stop_file_(workplace.comm->is_root() ? std::move(stop_file) : std::nullopt) {
  guard_against_signals();  // again, since a device's runtime may have replaced the handlers
  catch_termination();
  catch_as<Stop::interrupt>(SIGINT, SA_RESETHAND);

  const auto left = workplace.comm->is_root() ? slurm::seconds_left() : std::nullopt;
  if (!left) return;
  const double job_deadline = clock_->seconds() + std::max(*left - seconds_to_leave_a_job, 0.0);
  if (job_deadline >= deadline_) return;
  deadline_ = job_deadline;
  at_deadline_ = Stop::slurm_limit;
  workplace.log->info("Slurm ends this job in {}; the run will stop before that",
                      format_duration(*left));
}

Stop StopConditions::check(std::int64_t steps_done, bool has_advanced, double seconds_ahead) {
  Stop stop = signalled();
  const auto consider = [&](bool holds, Stop reason) {
    stop = holds ? std::max(stop, reason) : stop;
  };
  const double now = clock_->seconds();
  // At least one batch is run, or a short limit would requeue a job for ever.
  consider(has_advanced && now + 2 * seconds_ahead >= deadline_, at_deadline_);
  consider(steps_left(steps_done) <= 0, Stop::stop_after);
  // Shared file systems do not like to be asked many times a second.
  if (stop_file_ && now >= next_look_) {
    next_look_ = now + 0.5;
    std::error_code unknown;
    consider(std::filesystem::exists(*stop_file_, unknown), Stop::stop_file);
  }
  return stop;
}

std::int64_t StopConditions::steps_left(std::int64_t steps_done) const {
  return stop_after_ == 0 ? std::numeric_limits<std::int64_t>::max() : stop_after_ - steps_done;
}

void StopConditions::acknowledge(Stop stop) const {
  std::error_code gone;
  if (stop == Stop::stop_file && stop_file_) std::filesystem::remove(*stop_file_, gone);
}

}  // namespace sparsec
