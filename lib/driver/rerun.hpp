// What a command means for a folder that may hold an earlier run.
#pragma once

#include <memory>

#include "driver/jobs/jobs.hpp"
#include "io/hdf5_reader.hpp"

namespace sparsec {

struct RunPlan {
  enum class Action { start, resume, nothing_to_do };

  Action action = Action::start;
  Record identity;  ///< the job's name, and a checksum for each input file

  // For a resume:
  std::unique_ptr<Hdf5Reader> checkpoint;
  std::vector<Path> damaged;  ///< newer checkpoints
  Record earlier;             ///< the checkpoint's settings
  /// Output that the last invocation wrote after its checkpoint will be written again the same.
  bool retraces = false;
};

/// For an input that cannot be read: the settings of the run in the output folder, if that run had
/// an input of this `name`, and the input or a piece of it may since have been removed.
std::optional<Record> settings_that_replace(const Communicator& comm, const Settings& settings,
                                            const Path& input, const std::string& name);

/// Looks at the output folder and changes nothing. Throws if the run would harm what is there.
RunPlan plan_run(const Communicator& comm, const Job& job, const Settings& settings, bool fresh,
                 Log& log);

}  // namespace sparsec
