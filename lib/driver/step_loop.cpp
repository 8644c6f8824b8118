#include "driver/step_loop.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "driver/progress.hpp"
#include "driver/slurm.hpp"
#include "driver/stop_conditions.hpp"

namespace sparsec {
namespace {

constexpr std::int64_t longest_batch = 1 << 20;
constexpr double seconds_between_appends = 1;

/// The margin before a time limit needs the cost of a checkpoint, so one is due by this share of
/// the time.
constexpr double latest_first_checkpoint = 0.25;

/// What to do next. Clocks and signals differ between ranks, so they vote.
struct Decision {
  Stop stop;
  bool checkpoint;
  bool is_writing;  ///< the checkpoint before
  bool append_rows;
  std::int64_t batch;

  static Decision combine(const Decision& a, const Decision& b) {
    return {std::max(a.stop, b.stop), a.checkpoint || b.checkpoint, a.is_writing || b.is_writing,
            a.append_rows || b.append_rows, std::min(a.batch, b.batch)};
  }
};

class StepLoop {
 public:
  StepLoop(const Workplace& workplace, Simulation& simulation, RunFolder* folder)
      : workplace_(&workplace),
        comm_(workplace.comm),
        simulation_(&simulation),
        folder_(folder),
        diagnostics_(workplace.settings->get<std::int64_t>("output.diagnostics_steps")),
        stops_(workplace,
               folder != nullptr ? std::optional(folder->path() / "STOP") : std::nullopt),
        progress_(simulation, *workplace.log),
        checkpoint_steps_(workplace.settings->get<std::int64_t>("checkpoint.steps")),
        checkpoint_interval_(workplace.settings->get<double>("checkpoint.wall_interval")) {}

  Outcome run() try {
    if (folder_ == nullptr || !folder_->is_resumed()) simulation_->add_first_row(diagnostics_);
    const Stop stop = run_batches();
    const auto span = phase("finish");
    if (folder_ == nullptr) {
      Outcome result = simulation_->finish(diagnostics_);
      measure_usage();
      if (stop == Stop::none || result.code == ExitCode::complete) return result;
      return {"stopped", outcome_of(stop).reason, result.code};
    }
    folder_->write_checkpoint(diagnostics_);
    stops_.acknowledge(stop);
    if (stop != Stop::none) simulation_->take_stock();
    Outcome outcome = stop == Stop::none ? simulation_->finish(diagnostics_) : stopped_by(stop);
    folder_->append_rows(diagnostics_);
    measure_usage();
    folder_->write_summary(outcome);
    return outcome;
  } catch (const std::exception&) {
    if (folder_ != nullptr) folder_->record_failure(diagnostics_, current_error());
    throw;
  }

 private:
  ScopedSpan phase(const char* name) const { return {*comm_->profile(), name, Lane::Kind::phases}; }

  void measure_usage() { workplace_->machine->take_stock(workplace_->seconds->total.seconds()); }

  /// A job whose time does not reach to its first step would be requeued for ever.
  Outcome stopped_by(Stop stop) const {
    Outcome outcome = outcome_of(stop);
    if (outcome.code != ExitCode::out_of_time || has_advanced_) return outcome;
    if (!comm_->any(slurm::job_id().has_value())) return outcome;
    workplace_->log->note(
        "this job made no step, so it asks for no requeue; submit it again, with a longer --time "
        "if its limit was the cause");
    return {outcome.status, outcome.reason + " before the first step", ExitCode::stopped};
  }

  Stop run_batches() {
    while (true) {
      if (folder_ != nullptr) folder_->watch_lock();
      if (const Stop stop = write_due_output(); stop != Stop::none) return stop;
      if (simulation_->done()) return Stop::none;
      const Decision decision = comm_->reduce(propose(), Decision::combine);
      if (decision.stop != Stop::none) return decision.stop;
      if (decision.append_rows) append_rows();
      if (folder_ != nullptr) tend_checkpoints(decision);
      advance(decision.batch);
      progress_.update();
    }
  }

  Decision propose() {
    std::int64_t batch = std::min(batch_, stops_.steps_left(steps_done_));
    const bool is_writing = folder_ != nullptr && folder_->checkpoints().is_writing();
    // One that is due by the clock can wait for the one before; the run need not.
    bool due = !is_writing && since_checkpoint_.seconds() >= checkpoint_interval_;
    due = due || (!has_checkpointed_ && stops_.share_of_time_used() >= latest_first_checkpoint);
    if (checkpoint_steps_ > 0) {
      const std::int64_t phase = simulation_->step() % checkpoint_steps_;
      batch = std::min(batch, checkpoint_steps_ - phase);
      due = due || (phase == 0 && !simulation_->is_within_step());
    }
    const double seconds_ahead = longest_batch_seconds_ + seconds_of_writing();
    return {stops_.check(steps_done_, has_advanced_, seconds_ahead), due && has_advanced_,
            is_writing, since_append_.seconds() >= seconds_between_appends, batch};
  }

  /// The rest of a pending checkpoint, one file of output, and the last checkpoint. Output that has
  /// not been timed yet is about as large as a checkpoint.
  double seconds_of_writing() const {
    if (folder_ == nullptr) return 0;
    const double each = folder_->seconds_to_save();
    return (folder_->checkpoints().is_writing() ? 2 : 1) * each +
           std::max(longest_output_seconds_, each);
  }

  Stop write_due_output() {
    const auto span = phase("output");
    const double seconds_before = workplace_->seconds->output;
    Stop stop = Stop::none;
    simulation_->write_due_output([&] {
      // run.stop_after waits for the output of its last step.
      stop = comm_->max(stops_.check(0, has_advanced_, seconds_of_writing()));
      return stop != Stop::none;
    });
    longest_output_seconds_ =
        std::max(longest_output_seconds_, workplace_->seconds->output - seconds_before);
    return stop;
  }

  void advance(std::int64_t batch) {
    const auto span = phase("steps");
    const Stopwatch stopwatch;
    Queue& queue = workplace_->machine->queue();
    queue.take_fallback();  // set-up and output may use the CPU unremarked
    const std::int64_t steps = simulation_->advance(batch, diagnostics_);
    if (queue.worker() == Worker::opencl) note_fallback(queue.take_fallback());
    steps_done_ += steps;
    has_advanced_ = true;
    const double seconds = stopwatch.seconds();
    longest_batch_seconds_ = std::max(longest_batch_seconds_, seconds);
    if (seconds > 2 * batch_seconds) batch_ = std::max<std::int64_t>(1, batch_ / 2);
    if (seconds < batch_seconds && steps == batch_) {
      batch_ = std::min(2 * batch_, longest_batch);
    }
  }

  void note_fallback(const char* task) {
    if (task == nullptr || std::exchange(has_noted_fallback_, true)) return;
    workplace_->log->note(
        "tasks that have no OpenCL body run on the CPU, such as \"{}\". With many of them, "
        "run.device = \"cpu\" is faster",
        task);
  }

  void append_rows() {
    if (folder_ != nullptr) {
      folder_->append_rows(diagnostics_);
    } else {
      diagnostics_.take_rows();
    }
    since_append_ = {};
  }

  void tend_checkpoints(const Decision& decision) {
    if (folder_->checkpoints().is_pending() && (!decision.is_writing || decision.checkpoint)) {
      const auto span = phase("checkpoint");
      folder_->finish_checkpoint();
      folder_->write_summary({"running", ""});
    }
    if (!decision.checkpoint) return;
    const auto span = phase("checkpoint");
    folder_->begin_checkpoint(diagnostics_);
    has_checkpointed_ = true;
    since_checkpoint_ = {};
  }

  const Workplace* workplace_;
  const Communicator* comm_;
  Simulation* simulation_;
  RunFolder* folder_;
  Diagnostics diagnostics_;
  StopConditions stops_;
  Progress progress_;
  std::int64_t checkpoint_steps_;
  double checkpoint_interval_;

  std::int64_t steps_done_ = 0;  ///< in this invocation
  bool has_advanced_ = false;
  std::int64_t batch_ = 1;
  double longest_batch_seconds_ = 0;
  double longest_output_seconds_ = 0;
  bool has_checkpointed_ = false;
  bool has_noted_fallback_ = false;
  Stopwatch since_checkpoint_;
  Stopwatch since_append_;
};

}  // namespace

Outcome run_steps(const Workplace& workplace, Simulation& simulation, RunFolder* folder) {
  Outcome outcome = StepLoop(workplace, simulation, folder).run();
  Log& log = *workplace.log;
  if (const auto& usage = workplace.machine->usage()) usage->report(log);
  const std::string took = format_duration(workplace.seconds->total.seconds());
  if (outcome.status == "not_converged") {
    log.info("ended after {}: {}", took, simulation.describe());
    log.complain("not converged: {}", outcome.reason);
  } else if (outcome.status == "stopped") {
    log.info("stopped after {} ({}): {}", took, outcome.reason, simulation.describe());
  } else {
    log.info("complete in {}: {}", took, simulation.describe());
  }
  return outcome;
}

}  // namespace sparsec
