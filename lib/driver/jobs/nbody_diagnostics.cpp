#include "driver/jobs/nbody_diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sparsec {

NbodyDiagnostics::NbodyDiagnostics(const Workplace& workplace, Queue& queue,
                                   const NbodyOptions& options, std::vector<Part> parts,
                                   const Hdf5Reader* checkpoint)
    : workplace_(workplace),
      queue_(&queue),
      options_(options),
      parts_(std::move(parts)),
      conservation_(*workplace.comm, queue, options.external_fields),
      columns_(
          "kinetic_energy,potential_energy,total_energy,energy_error,momentum_x,momentum_y,"
          "momentum_z,angular_momentum_x,angular_momentum_y,angular_momentum_z") {
  if (checkpoint != nullptr) {
    Archive archive(*workplace.comm, queue, *checkpoint);
    fields(archive);
  }
  if (has_external_fields()) columns_ += ",external_energy,self_energy_error";
  if (std::ranges::all_of(parts_, [](const Part& part) { return part.name.empty(); })) return;
  structure_ =
      std::make_unique<Structure>(*workplace.comm, queue, parts_, options.lagrangian_fractions,
                                  options.law, options.external_fields, options.field_groups);
  for (const std::string& column : structure_->columns()) columns_ += ',' + column;
}

void NbodyDiagnostics::measure(const Particles& particles, std::int64_t step, double time) {
  conservation_.measure(particles);
  Row& row = waiting_.emplace_back(Row{step, time});
  if (structure_ && !workplace_.comm->any(queue_->fetch(particles.fault)[0].happened)) {
    const ScopedTimer timer(seconds_);
    row.structure = structure_->measure(particles);
  }
}

std::vector<NbodyDiagnostics::Row> NbodyDiagnostics::collect() {
  const std::vector<Integrals> integrals = conservation_.collect();
  for (std::size_t k = 0; k < integrals.size(); ++k) waiting_[k].integrals = integrals[k];
  return std::exchange(waiting_, {});
}

void NbodyDiagnostics::accept(const Row& row) {
  latest_ = row;
  const bool by_self_gravity = is_judged_by_self_gravity();
  const double error = by_self_gravity ? self_energy_error() : energy_error();
  if (error <= options_.energy_warning || std::exchange(has_warned_, true)) return;
  workplace_.log->note(
      "by time {:.6g} the energy has changed by {:.1e}{}, which is more than "
      "output.energy_warning = {:g}; {}",
      row.time, error, by_self_gravity ? " of the particles' own potential energy" : "",
      options_.energy_warning, remedy());
}

std::string NbodyDiagnostics::describe() const {
  const std::string total = fmt::format("energy error {:.1e}", energy_error());
  return is_judged_by_self_gravity()
             ? fmt::format("{} ({:.1e} of the self-gravity)", total, self_energy_error())
             : total;
}

std::string NbodyDiagnostics::remedy() const {
  if (options_.scheme == Scheme::hermite) {
    return fmt::format("lower time.eta, or give hard binaries a little gravity.softening{}",
                       has_external_fields() ? " and each [[potential]] a core" : "");
  }
  if (options_.scheme == Scheme::euler) {
    return R"(shorten time.dt, or use time.integrator = "leapfrog")";
  }
  if (std::ranges::max(options_.law.softenings) == 0) {
    return R"(shorten time.dt, or use time.integrator = "hermite" for close encounters)";
  }
  const std::string_view steps = options_.adaptive ? "lower time.eta, shorten time.dt"
                                                   : "shorten time.dt, set time.adaptive = true";
  const bool may_be_forces = workplace_.settings->is("gravity.method", "tree") &&
                             options_.energy_warning < options_.accuracy;
  return fmt::format("{}, {}or raise gravity.softening", steps,
                     may_be_forces ? "lower gravity.accuracy, " : "");
}

void NbodyDiagnostics::doubt_units() const {
  const Integrals& now = latest_.integrals;
  const double virial_ratio = 2 * now.kinetic_energy / -now.potential_energy;
  const bool is_far =
      now.potential_energy < 0 && virial_ratio > 0 && (virial_ratio > 20 || virial_ratio < 0.01);
  const auto is_file = [](const Settings& part) { return part.has("particles.file"); };
  if (!is_far || has_external_fields() ||
      std::ranges::none_of(workplace_.settings->parts(), is_file))
    return;
  workplace_.log->note(
      "the virial ratio 2K/|W| is {:.3g}, far from 1; is G = {:g} right for these numbers? Say "
      "what they mean in [units], or set gravity.G",
      virial_ratio, options_.law.gravitational_constant);
}

void NbodyDiagnostics::add_latest(Diagnostics& diagnostics) const {
  const Integrals& now = latest_.integrals;
  const Vec3 p = now.momentum;
  const Vec3 l = now.angular_momentum;
  std::vector<double> values{now.kinetic_energy, now.potential_energy, now.energy(),
                             conservation_.energy_error(now)};
  values.insert(values.end(), {p.x, p.y, p.z, l.x, l.y, l.z});
  if (has_external_fields()) {
    values.insert(values.end(), {now.external_energy, conservation_.self_energy_error(now)});
  }
  values.insert(values.end(), latest_.structure.begin(), latest_.structure.end());
  diagnostics.add_row(latest_.step, latest_.time, values);
}

void NbodyDiagnostics::fields(Archive& archive) {
  conservation_.fields(archive);
  // Within a step nothing can be measured, and these stand in.
  std::vector latest{latest_.integrals};
  archive.list<double>("latest_integrals", latest);
  latest_.integrals = latest.at(0);

  auto count = std::ssize(parts_);
  archive.value("parts", count);
  parts_.resize(count);
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    const std::string prefix = fmt::format("part_{}_", k);
    archive.value(prefix + "name", parts_[k].name);
    archive.value(prefix + "group", parts_[k].group);
    archive.value(prefix + "first_id", parts_[k].first_id);
    archive.value(prefix + "last_id", parts_[k].last_id);
    archive.value(prefix + "count", parts_[k].count);
  }
}

void NbodyDiagnostics::summarize(Summary& summary) const {
  summary.set("energy_error", energy_error());
  if (has_external_fields()) {
    summary.set("self_energy_error", self_energy_error());
  }
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    const std::string item = fmt::format("parts/{}/", k);
    summary.set(item + "name", parts_[k].name);
    summary.set(item + "particles", parts_[k].count);
    summary.set(item + "first_id", parts_[k].first_id);
    summary.set(item + "last_id", parts_[k].last_id);
  }
}

}  // namespace sparsec
