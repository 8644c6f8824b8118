// An N-body run as a Simulation.
//
// The state stays on the time grid. Output between two grid points comes from a partial step on a
// copy, so asking for output never changes an orbit. With individual steps a batch may end within a
// step. The timeline has then counted that step already, and nothing is due until it is complete.
#include <algorithm>
#include <cmath>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "driver/jobs/nbody_diagnostics.hpp"
#include "driver/jobs/nbody_forces.hpp"
#include "driver/jobs/nbody_forecast.hpp"
#include "driver/jobs/nbody_parts.hpp"
#include "driver/jobs/timeline.hpp"
#include "nbody/files/snapshot_index.hpp"

namespace sparsec {
namespace {

class NbodySimulation final : public Simulation {
 public:
  NbodySimulation(const Workplace& workplace, Queue& queue, const StartingSystem& system,
                  const Hdf5Reader* checkpoint)
      : comm_(workplace.comm),
        queue_(&queue),
        log_(workplace.log),
        seconds_(workplace.seconds),
        options_(nbody_options(*workplace.settings)),
        timeline_(*workplace.settings, "snapshot"),
        particles_(queue, system.particles),
        rows_(workplace, queue, options_, system.parts, checkpoint) {
    restore(checkpoint, [&](Archive& archive) { state_fields(archive); });
    count_ = comm_->partition_of(particles_.size()).total();
    forces_ = std::make_unique<NbodyForces>(workplace, queue, options_, particles_, checkpoint);
    integrator_ = make_integrator(
        {comm_, &queue, &forces_->gravity(), options_.law, options_.external_fields}, particles_,
        options_.scheme, options_.adaptive ? std::optional(options_.eta) : std::nullopt);
    restore(checkpoint, [&](Archive& archive) { course_fields(archive); });

    // A tree that must be tuned again waits until all particles are awake.
    if (!is_within_step() || !forces_->is_tree()) ensure_potentials();
    if (!is_within_step()) {
      const auto row = measure(particles_, step(), timeline_.time());
      if (checkpoint == nullptr) rows_.start_from(row);
      rows_.accept(row);
    }
    introduce(*workplace.settings, checkpoint == nullptr);
  }

  std::string_view diagnostic_columns() const override { return rows_.columns(); }
  void add_first_row(Diagnostics& diagnostics) override { rows_.add_latest(diagnostics); }

  std::int64_t advance(std::int64_t max_steps, Diagnostics& diagnostics) override {
    const Stopwatch batch;
    const double measuring_before = rows_.seconds();
    const Integrator::Pause pause = [&] { return comm_->any(batch.seconds() > batch_seconds); };
    const std::int64_t first = step();
    const std::int64_t output_step = timeline_.output_step();
    const std::int64_t last = std::min(first + max_steps, output_step);
    while (step() < last && rows_.has_room()) {
      if (!is_within_step()) timeline_.count_step();
      const std::int64_t number = timeline_.step();
      const bool row_due = diagnostics.due(number);
      has_potentials_ = row_due || number == output_step;
      const Potentials potentials = has_potentials_ ? Potentials::compute : Potentials::skip;
      if (!integrator_->advance(particles_, {number, timeline_.grid().dt, potentials}, pause))
        break;
      if (row_due) rows_.measure(particles_, number, timeline_.time());
    }

    const auto fault = integrator_->find_fault(particles_);
    force_seconds_ += batch.seconds() - (rows_.seconds() - measuring_before);
    for (const NbodyDiagnostics::Row& row : rows_.collect()) {
      if (fault && row.step >= fault->step) break;
      rows_.accept(checked(row));
      rows_.add_latest(diagnostics);
    }
    if (fault) throw failure(*fault);
    forces_->report_failures(step());
    return step() - first;
  }

  void write_due_output(const Integrator::Pause& must_stop) override {
    if (is_within_step()) return;
    while (const auto when = timeline_.due_output()) {
      const Particles* particles = state_at(*when, must_stop);
      if (particles == nullptr) return;
      const ScopedTimer timer(seconds_->output);
      const Path path = timeline_.claim(*when);
      write_snapshot(*comm_, *queue_, path,
                     particles->with_fields_of(*queue_, options_.external_fields), *when,
                     options_.law, options_.snapshot);
      index_snapshot(*comm_, path);
    }
  }

  std::vector<Path> later_output() const override { return timeline_.unclaimed_files(); }

  bool done() const override { return !is_within_step() && timeline_.done(); }
  std::int64_t step() const override { return timeline_.step() - (is_within_step() ? 1 : 0); }
  bool is_within_step() const override { return integrator_->time_left() != 0; }

  void fields(Archive& archive) override {
    state_fields(archive);
    course_fields(archive);
    rows_.fields(archive);
  }

  Outcome finish(Diagnostics& diagnostics) override {
    const Particles& particles = *state_at(timeline_.end(), [] { return false; });
    timeline_.finish();
    rows_.accept(measure(particles, timeline_.steps_taken(), timeline_.end()));
    if (steps_when_introduced_ != step() || &particles != &particles_) {
      forces_->check(particles, step());
    }
    if (timeline_.steps_taken() != step() || !diagnostics.due(step()))
      rows_.add_latest(diagnostics);
    return {"complete", fmt::format("reached time {}", timeline_.end())};
  }

  double fraction_done() const override { return timeline_.fraction_at(time()); }

  std::string describe() const override {
    std::string text =
        fmt::format("step {}, time {:.6g}, {}", steps_taken(), time(), rows_.describe());
    if (timeline_.finished() || forces_->gravity().holds_fields())
      text += fmt::format(", force error {:.1e} (99th percentile)", forces_->error().p99);
    return text;
  }

  void summarize(Summary& summary) const override {
    forces_->summarize(summary);
    summary.set("steps", steps_taken());
    summary.set("particles", count_);
    summary.set("time", time());
    rows_.summarize(summary);

    const Integrator::Effort& effort = integrator_->effort();
    summary.set("force_evaluations", effort.evaluations + divide_up(effort.awakenings, count_));
    summary.set("seconds/force", force_seconds_ - forces_->seconds_checking_within());
    summary.set("seconds/structure", rows_.seconds());
    if (!options_.adaptive) return;
    summary.set("adaptive/substeps", effort.substeps);
    summary.set("adaptive/particle_steps", effort.awakenings);
    summary.set("adaptive/deepest_level", std::int64_t{effort.deepest_level});
  }

 private:
  double time() const { return timeline_.time() - integrator_->time_left(); }
  std::int64_t steps_taken() const { return is_within_step() ? step() : timeline_.steps_taken(); }

  /// What gravity and the integrator are made from.
  void state_fields(Archive& archive) {
    particles_.archive_fields(*comm_, archive);
    timeline_.fields(archive);
  }

  void course_fields(Archive& archive) {
    forces_->fields(archive, particles_);
    integrator_->fields(archive);
  }

  void restore(const Hdf5Reader* checkpoint, const std::function<void(Archive&)>& list_fields) {
    if (checkpoint == nullptr) return;
    const ScopedTimer timer(seconds_->read);
    Archive archive(*comm_, *queue_, *checkpoint);
    list_fields(archive);
  }

  void introduce(const Settings& settings, bool is_new) {
    log_->info(
        "{}, G = {:.7g}, {} softening {}, {} with dt = {:.7g}{}", counted(count_, "particle"),
        options_.law.gravitational_constant, settings.get<std::string>("gravity.kernel"),
        settings.spelled("gravity.softening"), settings.get<std::string>("time.integrator"),
        timeline_.grid().dt,
        options_.adaptive ? fmt::format(" and shorter steps by eta = {}", options_.eta) : "");
    forces_->introduce(particles_, step());
    steps_when_introduced_ = step();
    if (is_new && count_ > 1) rows_.doubt_units();
  }

  /// A fault before the first step lies in the input.
  Error failure(const FaultReport& fault) const {
    if (fault.step == 0) return input_error("{}", fault.cause);
    const double end = between_steps_ && fault.step > timeline_.step()
                           ? between_time_
                           : timeline_.grid().time(fault.step);
    return run_error("in step {}, at time {:.9g}: {}", fault.step, end - fault.time_left,
                     fault.cause);
  }

  void require_finite(const Particles& particles) const {
    if (const auto fault = integrator_->find_fault(particles)) throw failure(*fault);
  }

  NbodyDiagnostics::Row checked(NbodyDiagnostics::Row row) const {
    if (std::isfinite(row.integrals.energy())) return row;
    throw failure({row.step, std::isfinite(row.integrals.external_energy)
                                 ? "the energy is not finite; check the units, or shorten time.dt"
                                 : "a particle is at the very centre of a [[potential]] that has "
                                   "no core; move one of them"});
  }

  NbodyDiagnostics::Row measure(const Particles& particles, std::int64_t step, double when) {
    rows_.measure(particles, step, when);
    return checked(rows_.collect().front());
  }

  void ensure_potentials() {
    if (std::exchange(has_potentials_, true) || forces_->gravity().holds_fields()) return;
    const ScopedTimer timer(force_seconds_);
    integrator_->evaluate(particles_, {step(), 0, Potentials::compute});
    require_finite(particles_);
  }

  /// The particles, with potentials, at a time before the next grid point; null if it gives up.
  const Particles* state_at(double when, const Integrator::Pause& give_up) {
    const double remainder = timeline_.grid().locate(when).remainder;
    if (remainder == 0) {
      ensure_potentials();
      return &particles_;
    }
    if (!between_steps_ || between_time_ != when) {
      const ScopedTimer timer(force_seconds_);
      between_steps_.reset();
      between_steps_ = std::make_unique<Particles>(particles_.clone(*queue_));
      between_time_ = when;
      const Step partial{step() + 1, remainder, Potentials::compute};
      const bool is_complete = integrator_->advance_aside(*between_steps_, partial, give_up);
      require_finite(*between_steps_);
      if (!is_complete) between_steps_.reset();
    }
    return between_steps_.get();
  }

  const Communicator* comm_;
  Queue* queue_;
  Log* log_;
  Seconds* seconds_;
  NbodyOptions options_;
  Timeline timeline_;
  Particles particles_;
  NbodyDiagnostics rows_;
  GlobalIndex count_ = 0;
  std::int64_t steps_when_introduced_ = 0;
  std::unique_ptr<NbodyForces> forces_;
  std::unique_ptr<Integrator> integrator_;
  bool has_potentials_ = false;
  std::unique_ptr<Particles> between_steps_;
  double between_time_ = 0;
  double force_seconds_ = 0;
};

std::unique_ptr<Simulation> start_nbody(const Workplace& workplace, const Hdf5Reader* checkpoint) {
  StartingSystem system;
  if (checkpoint == nullptr) {
    const ScopedTimer timer(workplace.seconds->read);
    system = load_particles(workplace);
  }
  const GlobalIndex count = checkpoint != nullptr
                                ? checkpoint->value<GlobalIndex>("", "particles")
                                : workplace.comm->partition_of(system.particles.size()).total();
  // Neither a checkpoint's count nor a table's is known before this.
  require_memory_for_particles(workplace, static_cast<double>(count));
  const Stopwatch setup;
  Queue& queue = workplace.machine->open_queue(count < tiny_particle_count);
  workplace.seconds->setup += setup.seconds();
  return std::make_unique<NbodySimulation>(workplace, queue, system, checkpoint);
}

}  // namespace

Job nbody_job() {
  return {"an N-body run", "", true, complete_nbody_settings, forecast_nbody, start_nbody};
}

}  // namespace sparsec
