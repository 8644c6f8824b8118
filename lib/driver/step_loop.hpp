#pragma once

#include "driver/run_folder.hpp"
#include "driver/simulation.hpp"

namespace sparsec {

/// Runs a simulation until it is done or told to stop, and says how it ended.
///
/// With a folder, it writes diagnostics, checkpoints and the summary there. With none, a stop
/// cannot be resumed, so the simulation is finished with what it has.
Outcome run_steps(const Workplace& workplace, Simulation& simulation, RunFolder* folder);

}  // namespace sparsec
