// From the settings of a solve to its system and plain options.
#pragma once

#include "driver/jobs/jobs.hpp"
#include "sparse/files/load_system.hpp"
#include "sparse/krylov/referee.hpp"
#include "sparse/matrix_facts.hpp"

namespace sparsec {

void complete_solve_settings(Settings& settings, Log& log);

Tolerance tolerance_of(const Settings& settings);

/// Reads or builds the system, refuses one that the chosen solver cannot take, and resolves
/// solver.preconditioner.
template <class T>
LinearSystem<T> prepare_system(const Workplace& workplace);

Forecast forecast_solve(const Workplace& workplace, int ranks);

}  // namespace sparsec
