#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "driver/config/settings.hpp"
#include "driver/diagnostics.hpp"
#include "driver/machine.hpp"
#include "driver/summary.hpp"
#include "io/archive.hpp"

namespace sparsec {

/// How a run ended, or that it has not.
struct Outcome {
  std::string status;  ///< as in summary.json
  std::string reason;
  ExitCode code = ExitCode::complete;
};

/// Where the time of this invocation went, apart from the steps themselves.
struct Seconds {
  Stopwatch total;
  double read = 0;
  double setup = 0;
  double output = 0;
};

/// What a job works with. All of it outlives the simulation.
struct Workplace {
  const Communicator* comm;
  Settings* settings;
  Machine* machine;
  Log* log;
  Seconds* seconds;
  /// Where a solve writes x, if anywhere.
  std::optional<Path> solution_file;
  /// Where a picture of the matrix goes, if anywhere.
  std::optional<Path> pattern_file = std::nullopt;
};

/// How long a batch should take: enough to hide the talk between two, but allow a prompt stop.
constexpr double batch_seconds = 0.05;

/// Anything that goes in steps. The driver owns progress, checkpoints and stopping. Unless a method
/// is const, all ranks call it together.
class Simulation {
 public:
  virtual ~Simulation() = default;

  /// The names of the columns after step and time, split by commas.
  virtual std::string_view diagnostic_columns() const = 0;

  /// Adds the row of the starting state. A resumed run has it already.
  virtual void add_first_row(Diagnostics& diagnostics) = 0;

  /// Runs a batch of at most `max_steps` steps, and returns how many. The results do not depend on
  /// how the steps are cut into batches. One that has substeps may end a long batch within a step.
  virtual std::int64_t advance(std::int64_t max_steps, Diagnostics& diagnostics) = 0;

  /// Writes the files that are due at the present step. A batch never passes such a step. If one
  /// takes long to compute, all ranks ask `must_stop` now and then, and may leave it to a resume.
  virtual void write_due_output(const std::function<bool()>& /*must_stop*/) {}

  /// The files that an earlier invocation wrote after the present step.
  virtual std::vector<Path> later_output() const { return {}; }

  virtual bool done() const = 0;
  /// How many are complete.
  virtual std::int64_t step() const = 0;
  virtual bool is_within_step() const { return false; }

  /// Lists all that is needed to go on from here.
  virtual void fields(Archive& archive) = 0;

  /// Brings what the summary says up to date. It follows the checkpoint of a run that was stopped.
  virtual void take_stock() {}

  /// Measures and writes the final result. It follows the last checkpoint, so that a run which is
  /// extended later goes on as if it had never ended.
  virtual Outcome finish(Diagnostics& diagnostics) = 0;

  /// From 0 to 1, as well as can be told.
  virtual double fraction_done() const = 0;

  /// Where it stands and how large its error is, in a few words.
  virtual std::string describe() const = 0;

  virtual void summarize(Summary& summary) const = 0;
};

/// What every summary says, with the simulation's own part.
Summary summarize(const Workplace& workplace, const Simulation& simulation, const Outcome& outcome);

}  // namespace sparsec
