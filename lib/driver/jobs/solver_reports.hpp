// What every job with a solver says of it.
#pragma once

#include "core/text.hpp"
#include "driver/simulation.hpp"
#include "sparse/solver/solver.hpp"

namespace sparsec {

/// Of a solver that has just started. Refuses a direct solve that was asked for and does not fit.
template <class T>
void introduce_solver(const Workplace& workplace, const Solver<T>& solver) {
  if (solver.status() == SolverStatus::too_large && !solver.strategy().is_free()) {
    throw workplace.settings->error("solver.method", "{}", solver.failure());
  }
  workplace.settings->resolve("matrix.format", solver.format_name());
  const std::size_t count = solver.referee().best_x().count();
  workplace.log->info(
      "{}, {} as {}{}: {}, to a residual of {:.3g}", counted(solver.facts().rows, "row"),
      counted(solver.facts().nonzeros, is_complex<T> ? "complex nonzero" : "nonzero"),
      solver.format_name(), count > 1 ? ", " + counted(count, "right-hand side") : "",
      describe(solver.strategy().current()), solver.referee().target(0));
}

template <class T>
void summarize_solver(const Settings& settings, const Solver<T>& solver, Summary& summary) {
  const Strategy& strategy = solver.strategy();
  summary.set("method", strategy.current().method);
  summary.set("rows", solver.facts().rows);
  summary.set("nonzeros", solver.facts().nonzeros);
  summary.set("format", solver.format_name());
  summary.set("partition", settings.get<std::string>("matrix.partition"));
  summary.set("preconditioner", strategy.current().preconditioner);
  summary.set("seconds/preconditioner", solver.seconds().preconditioner);
  if (const std::string story = strategy.story(); !story.empty()) summary.set("auto", story);
}

/// Only for a choice that has proved good, since one that stands in resolved.toml never falls back.
inline void resolve_choice(Settings& settings, const SolverChoice& choice) {
  settings.resolve("solver.method", choice.method);
  settings.resolve("solver.preconditioner", choice.preconditioner);
}

}  // namespace sparsec
