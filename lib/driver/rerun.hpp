// What a command means for a folder that may hold an earlier run.
#pragma once

#include <memory>

#include "core/log.hpp"
#include "driver/config/settings.hpp"
#include "driver/summary.hpp"
#include "io/hdf5_reader.hpp"

namespace sparsec {

struct RunPlan {
  enum class Action { start, start_after_moving_aside, resume, nothing_to_do };

  Action action = Action::start;
  std::unique_ptr<Hdf5Reader> checkpoint;  ///< to resume from
  Record input_checksums;
  Record earlier;  ///< the settings of the run that is resumed
};

/// Looks at the output folder and changes nothing. Throws if the run would harm what is there.
RunPlan plan_run(const Communicator& comm, const Settings& settings, bool fresh, Log& log);

/// The settings, with the rank count, and with these checksums in place of the inputs' paths.
Record record_of(const Communicator& comm, const Settings& settings, const Record& input_checksums);

/// Says what differs from the run that is resumed.
void log_changes(const Record& earlier, const Record& now, Log& log);

/// Moves the output folder's results into a new subfolder previous-<n>.
void move_results_aside(const Communicator& comm, const Settings& settings, Log& log);

}  // namespace sparsec
