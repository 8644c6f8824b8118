// What an N-body run will take, found before it starts.
#pragma once

#include "driver/jobs/jobs.hpp"

namespace sparsec {

/// Refuses a run of this many particles if its ranks have too little memory.
void require_memory_for_particles(const Workplace& workplace, double count);

Forecast forecast_nbody(const Workplace& workplace, int ranks);

}  // namespace sparsec
