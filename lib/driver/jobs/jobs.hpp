// The kinds of job that a config can ask for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "driver/simulation.hpp"

namespace sparsec {

/// What a job would take, found without running it.
struct Forecast {
  std::vector<std::string> lines;
  MemoryNeed memory;  ///< of each rank
  double disk = 0;
  std::string_view size_key;  ///< the setting that decides how large it is
};

struct Job {
  std::string_view name;
  /// A file that a complete run has and that its last checkpoint can give again, if there is one.
  std::string_view result_file;
  /// If so, a resume needs no input files.
  bool checkpoint_holds_inputs;

  /// Checks the settings as a whole, and fills in those that follow from others, or from the
  /// headers of the inputs.
  void (*complete_settings)(const Communicator& comm, Settings& settings, Log& log);

  /// Reads and checks the inputs. `ranks` need not be the number that is running.
  Forecast (*forecast)(const Workplace& workplace, int ranks);

  /// Starts from the inputs, or from a checkpoint if one is given.
  std::unique_ptr<Simulation> (*start)(const Workplace& workplace, const Hdf5Reader* checkpoint);
};

Job nbody_job();
Job solve_job();
Job stepping_job();

/// Finds which job the settings ask for, and completes them.
Job choose_job(const Communicator& comm, Settings& settings, Log& log);

/// Throws, at the place where the user named it, if an input file cannot be read.
void require_input(const Communicator& comm, const Settings& settings, std::string_view key);

}  // namespace sparsec
