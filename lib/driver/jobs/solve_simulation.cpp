// A linear solve as a Simulation, whose steps are the iterations.
#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "driver/jobs/solve_forecast.hpp"
#include "driver/jobs/solve_inputs.hpp"
#include "driver/jobs/solver_reports.hpp"
#include "driver/pattern_output.hpp"
#include "sparse/files/vector_writer.hpp"

namespace sparsec {
namespace {

template <class T>
class SolveSimulation final : public Simulation {
 public:
  SolveSimulation(const Workplace& workplace, Queue& queue, PreparedSystem<T> prepared,
                  RowOrder order, const Hdf5Reader* checkpoint)
      : workplace_(workplace),
        rhs_(prepared.rhs),
        pattern_(workplace, PatternRows(prepared.system.matrix)),
        max_iterations_(workplace.settings->get<std::int64_t>("solver.max_iterations")),
        solver_(*workplace.comm, queue, *workplace.log, std::move(prepared.system), prepared.facts,
                std::move(order), solver_options_for(workplace)) {
    if (checkpoint == nullptr) {
      solver_.start();
      residual_ = first_residual_ = solver_.referee().worst().plain;
    } else {
      Archive archive(*workplace.comm, queue, *checkpoint);
      fields(archive);
    }
    introduce_solver(workplace, solver_);
  }

  std::string_view diagnostic_columns() const override { return "residual"; }

  void add_first_row(Diagnostics& diagnostics) override { diagnostics.add_row(0, 0, {residual_}); }

  std::int64_t advance(std::int64_t max_steps, Diagnostics& diagnostics) override {
    const ScopedTimer timer(solve_seconds_);
    std::int64_t iteration = step();
    const auto residuals = solver_.advance(max_steps);
    for (const double residual : residuals) {
      residual_ = residual;
      if (diagnostics.due(++iteration)) diagnostics.add_row(iteration, 0, {residual});
    }
    return std::ssize(residuals);
  }

  void write_due_output(const std::function<bool()>& /*must_stop*/) override {
    pattern_.write_once(workplace_);
  }

  bool done() const override {
    return solver_.status() != SolverStatus::running || step() >= max_iterations_;
  }
  std::int64_t step() const override { return solver_.iteration(); }

  void fields(Archive& archive) override {
    solver_.fields(archive);
    archive.value("residual", residual_);
    archive.value("first_residual", first_residual_);
  }

  void take_stock() override { solver_.settle(); }

  Outcome finish(Diagnostics& diagnostics) override {
    solver_.settle();
    finished_ = true;
    condition_ = solver_.condition_estimate();
    if (!diagnostics.due(step())) diagnostics.add_row(step(), 0, {residual_});
    const DenseRows<T> x = solution();
    if (const auto& path = workplace_.solution_file) {
      const ScopedTimer timer(workplace_.seconds->output);
      write_vectors(*workplace_.comm, *path, vector_format_of(*path), x);
    }
    if (solver_.status() == SolverStatus::converged) {
      resolve_choice(*workplace_.settings, solver_.strategy().current());
      return {"complete", "converged"};
    }
    if (solver_.referee().worst().plain == first_residual_) {
      workplace_.log->note(
          "no iterate that was checked beat the first guess, so that is the best x");
    }
    return {"not_converged", solver_.failure(), ExitCode::not_converged};
  }

  double fraction_done() const override {
    const double by_residual =
        std::log(residual_) / std::log(std::clamp(solver_.referee().target(0), 1e-16, 0.5));
    return std::max(std::min(by_residual, 1.0),
                    static_cast<double>(step()) / static_cast<double>(max_iterations_));
  }

  std::string describe() const override {
    if (!finished_) return fmt::format("iteration {}, residual {:.1e}", step(), residual_);
    const Residuals best = solver_.referee().worst();
    std::string text = fmt::format("{}, residual {:.2e}, scaled residual {:.2e}",
                                   counted(step(), "iteration"), best.plain, best.scaled);
    if (condition_) text += fmt::format(", condition estimate {:.1e}", *condition_);
    return text;
  }

  void summarize(Summary& summary) const override {
    summarize_solver(*workplace_.settings, solver_, summary);
    summary.set("steps", step());
    summary.set("rhs", rhs_);
    summary.set("iterations", step());
    summary.set("residual", solver_.referee().worst().plain);
    summary.set("scaled_residual", solver_.referee().worst().scaled);
    if (condition_) summary.set("condition_estimate", *condition_);
    summary.set("seconds/solve", solve_seconds_);
  }

 private:
  DenseRows<T> solution() try { return solver_.solution(); } catch (const Error& error) {
    throw run_error("at iteration {}: {}", step(), error.what());
  }

  Workplace workplace_;
  std::string rhs_;
  PatternOutput pattern_;
  std::int64_t max_iterations_;
  Solver<T> solver_;
  double first_residual_ = 0;
  double residual_ = 0;  ///< the latest estimate
  bool finished_ = false;
  std::optional<double> condition_;
  double solve_seconds_ = 0;
};

std::unique_ptr<Simulation> start_solve(const Workplace& workplace, const Hdf5Reader* checkpoint) {
  const Stopwatch reading;
  return with_scalar_of(workplace, [&]<class T>() -> std::unique_ptr<Simulation> {
    PreparedSystem<T> prepared = prepare_system<T>(workplace);
    workplace.seconds->read += reading.seconds();

    const ScopedTimer timer(workplace.seconds->setup);
    RowOrder order = place_system(workplace, prepared);
    return std::make_unique<SolveSimulation<T>>(workplace, workplace.machine->queue(),
                                                std::move(prepared), std::move(order), checkpoint);
  });
}

}  // namespace

Job solve_job() {
  return {"a solve", "solution.hdf5", false, complete_solve_settings, forecast_solve, start_solve};
}

}  // namespace sparsec
