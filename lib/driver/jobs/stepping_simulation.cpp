// M u' + A u = b as a Simulation, whose steps are those in time.
#include <algorithm>
#include <stdexcept>

#include "driver/jobs/solve_forecast.hpp"
#include "driver/jobs/solve_inputs.hpp"
#include "driver/jobs/solver_reports.hpp"
#include "driver/jobs/timeline.hpp"
#include "driver/pattern_output.hpp"
#include "sparse/files/vector_writer.hpp"
#include "sparse/stepping/stepper.hpp"

namespace sparsec {
namespace {

template <class T>
class SteppingSimulation final : public Simulation {
 public:
  SteppingSimulation(const Workplace& workplace, PreparedSystem<T> prepared, Dynamics<T> dynamics,
                     RowOrder order, const Hdf5Reader* checkpoint)
      : workplace_(workplace),
        rhs_(prepared.rhs),
        pattern_(workplace, PatternRows(prepared.system.matrix)),
        timeline_(*workplace.settings, "state"),
        stepper_(*workplace.comm, workplace.machine->queue(), *workplace.log,
                 std::move(prepared.system), std::move(dynamics), prepared.facts, std::move(order),
                 solver_options_for(workplace), step_options_of(*workplace.settings)) {
    if (checkpoint != nullptr) {
      Archive archive(*workplace.comm, workplace.machine->queue(), *checkpoint);
      fields(archive);
    }
    stepper_.start();
    introduce_solver(workplace, stepper_.solver());
    workplace.log->info("{} with dt = {}", integrator(), timeline_.grid().dt);
    latest_.norm = stepper_.norm();
    if (latest_.norm == 0 && rhs_ == "zeros") {
      workplace.log->note(
          "the state and the right-hand side are zero, so nothing will change; give matrix.initial "
          "or matrix.rhs");
    }
  }

  std::string_view diagnostic_columns() const override { return "residual,iterations,norm"; }

  void add_first_row(Diagnostics& diagnostics) override { add_row(diagnostics); }

  std::int64_t advance(std::int64_t max_steps, Diagnostics& diagnostics) override {
    const std::int64_t first = step();
    const std::int64_t last = std::min(first + max_steps, timeline_.output_step());
    while (step() < last) {
      const auto report =
          attempt(timeline_.grid().time(step() + 1), [&] { return stepper_.step(); });
      if (failure_) break;
      timeline_.count_step();
      count(report);
      if (diagnostics.due(step())) add_row(diagnostics);
    }
    return step() - first;
  }

  void write_due_output(const std::function<bool()>& /*must_stop*/) override {
    pattern_.write_once(workplace_);
    while (const auto when = timeline_.due_output()) {
      if (failure_) return;
      const bool is_on_grid = timeline_.grid().locate(*when).remainder == 0;
      const DenseRows<T> state = is_on_grid ? stepper_.state() : state_between_steps(*when);
      if (!failure_) write_state(*when, state);
    }
  }

  std::vector<Path> later_output() const override { return timeline_.unclaimed_files(); }

  bool done() const override { return failure_ || timeline_.done(); }
  std::int64_t step() const override { return timeline_.step(); }

  void fields(Archive& archive) override {
    timeline_.fields(archive);
    stepper_.fields(archive);
    archive.value("iterations", iterations_);
    archive.value("worst_residual", worst_.plain);
    archive.value("worst_scaled_residual", worst_.scaled);
    archive.value("last_iterations", latest_.iterations);
    archive.value("last_residual", latest_.residuals.plain);
  }

  Outcome finish(Diagnostics& diagnostics) override {
    const double end = timeline_.end();
    const bool ends_between_steps = timeline_.grid().locate(end).remainder != 0;
    if (!failure_ && ends_between_steps && partial_time_ != end) state_between_steps(end);
    if (failure_) {
      Outcome outcome{"not_converged", *failure_, ExitCode::not_converged};
      if (timeline_.is_unwritten(timeline_.time())) write_state(timeline_.time(), stepper_.state());
      return outcome;
    }
    timeline_.finish();
    if (ends_between_steps) count(partial_);
    if (ends_between_steps || !diagnostics.due(step())) add_row(diagnostics);
    resolve_choice(*workplace_.settings, stepper_.solver().strategy().current());
    return {"complete", fmt::format("reached time {}", end)};
  }

  double fraction_done() const override { return timeline_.fraction_at(timeline_.time()); }

  std::string describe() const override {
    return fmt::format("step {}, time {:.6g}, norm {:.9g}, {}, worst residual {:.1e}",
                       timeline_.steps_taken(), timeline_.time(), latest_.norm,
                       counted(iterations_, "iteration"), worst_.plain);
  }

  void summarize(Summary& summary) const override {
    summarize_solver(*workplace_.settings, stepper_.solver(), summary);
    summary.set("integrator", integrator());
    summary.set("steps", timeline_.steps_taken());
    summary.set("time", timeline_.time());
    summary.set("norm", latest_.norm);
    summary.set("rhs", rhs_);
    summary.set("iterations", iterations_);
    summary.set("residual", worst_.plain);
    summary.set("scaled_residual", worst_.scaled);
    summary.set("preconditioner_setups", stepper_.setups());
    summary.set("seconds/solve", solve_seconds_);
  }

 private:
  using Report = Stepper<T>::Report;

  const std::string& integrator() const {
    return workplace_.settings->get<std::string>("time.integrator");
  }

  /// Takes a step to this time, and says which it was if it fails.
  template <class Step>
  Report attempt(double when, const Step& take_step) {
    const ScopedTimer timer(solve_seconds_);
    const auto placed = [&](std::string_view cause) {
      return fmt::format("in step {}, to time {:.9g}: {}", step() + 1, when, cause);
    };
    try {
      Report report = take_step();
      if (report.failure) failure_ = placed(*report.failure);
      return report;
    } catch (const Error& error) {
      throw run_error("{}", placed(error.what()));
    }
  }

  DenseRows<T> state_between_steps(double when) {
    DenseRows<T> state;
    const double length = timeline_.grid().locate(when).remainder;
    partial_ = attempt(when, [&] { return stepper_.partial_step(length, state); });
    partial_time_ = when;
    return state;
  }

  void write_state(double when, const DenseRows<T>& state) {
    const ScopedTimer timer(workplace_.seconds->output);
    write_vectors(*workplace_.comm, timeline_.claim(when), VectorFormat::hdf5, state, when);
  }

  void count(const Report& report) {
    latest_ = report;
    iterations_ += report.iterations;
    worst_.plain = std::max(worst_.plain, report.residuals.plain);
    worst_.scaled = std::max(worst_.scaled, report.residuals.scaled);
  }

  void add_row(Diagnostics& diagnostics) const {
    diagnostics.add_row(
        timeline_.steps_taken(), timeline_.time(),
        {latest_.residuals.plain, static_cast<double>(latest_.iterations), latest_.norm});
  }

  Workplace workplace_;
  std::string rhs_;
  PatternOutput pattern_;
  Timeline timeline_;
  Stepper<T> stepper_;
  Report latest_;
  Report partial_;
  std::optional<double> partial_time_;
  std::int64_t iterations_ = 0;
  Residuals worst_{0, 0, 0};
  std::optional<std::string> failure_;
  double solve_seconds_ = 0;
};

std::unique_ptr<Simulation> start_stepping(const Workplace& workplace,
                                           const Hdf5Reader* checkpoint) {
  const Stopwatch reading;
  return with_scalar_of(workplace, [&]<class T>() -> std::unique_ptr<Simulation> {
    PreparedSystem<T> prepared = prepare_system<T>(workplace);
    workplace.seconds->read += reading.seconds();

    const ScopedTimer timer(workplace.seconds->setup);
    RowOrder order = place_system(workplace, prepared);
    if (!prepared.dynamics) throw std::logic_error("the settings have no time step");
    Dynamics<T> dynamics = std::move(*prepared.dynamics);
    return std::make_unique<SteppingSimulation<T>>(
        workplace, std::move(prepared), std::move(dynamics), std::move(order), checkpoint);
  });
}

}  // namespace

Job stepping_job() {
  return {"a time-stepped system", "", false, complete_stepping_settings, forecast_solve,
          start_stepping};
}

}  // namespace sparsec
