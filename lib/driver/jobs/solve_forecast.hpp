// What a solve will take, with or without [time], found before it starts.
#pragma once

#include "driver/jobs/jobs.hpp"

namespace sparsec {

Forecast forecast_solve(const Workplace& workplace, int ranks);

}  // namespace sparsec
