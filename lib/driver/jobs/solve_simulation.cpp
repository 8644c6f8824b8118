// A linear solve as a Simulation, whose steps are the iterations.
#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "driver/jobs/solve_options.hpp"
#include "sparse/files/vector_writer.hpp"
#include "sparse/krylov/cg.hpp"
#include "sparse/preconditioners/jacobi.hpp"

namespace sparsec {
namespace {

/// Below this many nonzeros, a whole solve on the CPU takes about as long as starting a GPU.
constexpr GlobalIndex tiny_nonzeros = 500000;

template <class T>
class SolveSimulation final : public Simulation {
 public:
  SolveSimulation(const Workplace& workplace, Queue& queue, const LinearSystem<T>& system)
      : workplace_(workplace),
        facts_(examine(*workplace.comm, system.matrix)),
        max_iterations_(settings().template get<std::int64_t>("solver.max_iterations")),
        matrix_(*workplace.comm, queue, system.matrix),
        referee_(*workplace.comm, queue, matrix_, system, tolerance_of(settings())),
        solver_(*workplace.comm, queue, matrix_, referee_,
                referee_.initial_guess(system.initial.values),
                settings().is("solver.preconditioner", "jacobi")
                    ? std::optional(inverse_diagonal(system.matrix))
                    : std::nullopt),
        first_residual_(referee_.best_residuals().plain),
        residual_(first_residual_) {
    workplace.log->info("{}, {}: CG with {} preconditioner, to a residual of {}",
                        counted(facts_.rows, "row"), counted(facts_.nonzeros, "nonzero"),
                        settings().is("solver.preconditioner", "jacobi") ? "the Jacobi" : "no",
                        referee_.target());
  }

  std::string_view diagnostic_columns() const override { return "residual"; }

  void add_first_row(Diagnostics& diagnostics) override { diagnostics.add_row(0, 0, {residual_}); }

  std::int64_t advance(std::int64_t max_steps, Diagnostics& diagnostics) override {
    const ScopedTimer timer(solve_seconds_);
    std::int64_t iteration = step();
    const auto residuals = solver_.advance(std::min(max_steps, max_iterations_ - iteration));
    for (const double residual : residuals) {
      residual_ = residual;
      if (diagnostics.due(++iteration)) diagnostics.add_row(iteration, 0, {residual});
    }
    return std::ssize(residuals);
  }

  bool done() const override {
    return solver_.status() != SolverStatus::running || step() >= max_iterations_;
  }
  std::int64_t step() const override { return solver_.iteration(); }

  void fields(Archive& archive) override {
    solver_.fields(archive);
    archive.value("residual", residual_);
  }

  Outcome finish(Diagnostics& diagnostics) override {
    if (solver_.status() == SolverStatus::running) solver_.audit();
    finished_ = true;
    condition_ = solver_.condition_estimate();
    if (!diagnostics.due(step())) diagnostics.add_row(step(), 0, {residual_});
    if (const auto& path = workplace_.solution_file) {
      const ScopedTimer timer(workplace_.seconds->output);
      write_vector<T>(*workplace_.comm, *path, vector_format_of(*path), referee_.solution());
    }
    if (solver_.status() == SolverStatus::converged) return {"complete", "converged"};
    if (referee_.best_residuals().plain == first_residual_) {
      workplace_.log->note(
          "no iterate that was checked beat the first guess, so that is the best x");
    }
    return {"not_converged", why_not(), ExitCode::not_converged};
  }

  double fraction_done() const override {
    const double by_residual =
        std::log(residual_) / std::log(std::clamp(referee_.target(), 1e-16, 0.5));
    return std::max(std::min(by_residual, 1.0),
                    static_cast<double>(step()) / static_cast<double>(max_iterations_));
  }

  std::string describe() const override {
    if (!finished_) return fmt::format("iteration {}, residual {:.1e}", step(), residual_);
    const Residuals best = referee_.best_residuals();
    std::string text = fmt::format("{}, residual {:.2e}, scaled residual {:.2e}",
                                   counted(step(), "iteration"), best.plain, best.scaled);
    if (condition_) text += fmt::format(", condition estimate {:.1e}", *condition_);
    return text;
  }

  void summarize(Summary& summary) const override {
    const auto word = [&](std::string_view key) {
      return settings().template get<std::string>(key);
    };
    summary.set("method", word("solver.method"));
    summary.set("steps", step());
    summary.set("rows", facts_.rows);
    summary.set("nonzeros", facts_.nonzeros);
    summary.set("format", word("matrix.format"));
    summary.set("preconditioner", word("solver.preconditioner"));
    summary.set("rhs", word("matrix.rhs"));
    summary.set("iterations", step());
    summary.set("residual", referee_.best_residuals().plain);
    summary.set("scaled_residual", referee_.best_residuals().scaled);
    if (condition_) summary.set("condition_estimate", *condition_);
    summary.set("seconds/solve", solve_seconds_);
  }

 private:
  const Settings& settings() const { return *workplace_.settings; }

  std::string why_not() const {
    const std::string asymmetry =
        facts_.symmetric() ? "" : ". The matrix is not symmetric, which CG needs";
    switch (solver_.status()) {
      case SolverStatus::stagnated:
        return fmt::format(
            "the tolerance {} is out of reach: rounding errors keep the residual at {:.1e}; raise "
            "solver.rtol",
            referee_.target(), referee_.score(referee_.best_residuals()));
      case SolverStatus::indefinite:
        return fmt::format(
            "CG broke down in iteration {}: p^T A p was zero or changed its sign, so the matrix is "
            "indefinite or singular{}",
            step() + 1, asymmetry);
      case SolverStatus::not_finite:
        return fmt::format("CG broke down in iteration {}: a value is not finite{}", step() + 1,
                           asymmetry);
      default:
        return fmt::format("reached the limit of {} (solver.max_iterations){}",
                           counted(max_iterations_, "iteration"), asymmetry);
    }
  }

  Workplace workplace_;
  MatrixFacts facts_;
  std::int64_t max_iterations_;
  CsrMatrix<T> matrix_;
  Referee<T> referee_;
  ConjugateGradient<T> solver_;
  double first_residual_;
  double residual_;  ///< the recurrence's latest
  bool finished_ = false;
  std::optional<double> condition_;
  double solve_seconds_ = 0;
};

template <class T>
std::unique_ptr<Simulation> start_with(const Workplace& workplace, const Hdf5Reader* checkpoint) {
  const Stopwatch reading;
  const LinearSystem<T> system = prepare_system<T>(workplace);
  workplace.seconds->read += reading.seconds();

  const ScopedTimer timer(workplace.seconds->setup);
  Queue& queue = workplace.machine->open_queue(
      workplace.comm->sum(std::ssize(system.matrix.values)) < tiny_nonzeros);
  auto simulation = std::make_unique<SolveSimulation<T>>(workplace, queue, system);
  if (checkpoint != nullptr) {
    Archive archive(*workplace.comm, queue, *checkpoint);
    simulation->fields(archive);
  }
  return simulation;
}

std::unique_ptr<Simulation> start_solve(const Workplace& workplace, const Hdf5Reader* checkpoint) {
  return workplace.settings->is("matrix.precision", "single")
             ? start_with<float>(workplace, checkpoint)
             : start_with<double>(workplace, checkpoint);
}

}  // namespace

Job solve_job() {
  return {"a solve", "solution.hdf5", false, complete_solve_settings, forecast_solve, start_solve};
}

}  // namespace sparsec
