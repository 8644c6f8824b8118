#pragma once

#include "driver/simulation.hpp"

namespace sparsec {

/// Tells how far a run is: on a terminal in one line that keeps changing, and in a file by lines
/// that come ever less often.
class Progress {
 public:
  Progress(const Simulation& simulation, Log& log)
      : simulation_(&simulation), log_(&log), first_fraction_(simulation.fraction_done()) {}

  void update();

 private:
  const Simulation* simulation_;
  Log* log_;
  double first_fraction_;
  Stopwatch clock_;
  double last_shown_ = 0;
};

}  // namespace sparsec
