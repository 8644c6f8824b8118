#include "nbody/integrators/hermite.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/primitives/elements.hpp"
#include "nbody/gravity/visit_ranks.hpp"

namespace sparsec {
namespace {

/// A longer burst spreads the cost of a look at the pace, but delays a stop, and more of it is
/// wasted at the end of a step.
int substeps_per_burst(std::size_t particles) {
  const double pairs = std::pow(static_cast<double>(particles), 2);
  return static_cast<int>(std::clamp(0x1p38 / pairs, 1.0, 32.0));
}

}  // namespace

Hermite::Hermite(const Surroundings& surroundings, const Particles& particles, double eta)
    : BlockSteps(surroundings, eta),
      orbits_(particles.size()),
      order_(particles.size()),
      table_(kernels::Table<double>::size_for(particles.size())),
      rows_(particles.size()),
      movers_(particles.size()),
      tugs_(particles.size()) {
  const auto bodies = queue().fetch(particles.bodies);
  const auto order = queue().on_host(write(order_));
  std::iota(order.begin(), order.end(), 0);
  const auto massless =
      std::ranges::stable_partition(order, [&](LocalIndex i) { return bodies[i].mass > 0; });
  forces_and_jerks_.sources = order.size() - massless.size();
  double least = HUGE_VAL;
  double greatest = 0;
  for (const Label label : queue().fetch(particles.labels)) {
    least = std::min(least, surroundings.law.softenings[label.type]);
    greatest = std::max(greatest, surroundings.law.softenings[label.type]);
  }
  forces_and_jerks_.floors_differ = comm().min(least) != comm().max(greatest);

  queue().submit(kernels::Clear<kernels::Orbit>{}, write(orbits_));
  queue().submit(kernels::Clear<LocalIndex>{}, write(rows_));
  queue().submit(kernels::Clear<kernels::Mover>{}, write(movers_));
  queue().set(count_, LocalIndex{0});
  if (comm().size() > 1 || queue().worker() != Worker::cuda) return;
  burst_ = queue().record([&] {
    for (int k = substeps_per_burst(particles.size()); k > 0; --k) substep_alone();
  });
}

void Hermite::take_substeps(Particles& particles, kernels::Pace& pace, const Step& step,
                            const Pause& pause) {
  pace.is_priming = !std::exchange(has_orbits_, true);
  queue().submit(kernels::LoadTable{surroundings().law, pace}, read(order_), read(particles.bodies),
                 read(particles.velocities), read(particles.labels), read(orbits_), write(table_),
                 write(device_pace_));
  pace = agree_on_pace();
  while (!pace.is_halted()) {
    go_on();
    pace = agree_on_pace();
    if (pace.now > 0 && pause()) break;
  }
  const bool has_stalled = pace.deepest == kernels::stalled_level;
  queue().submit(kernels::StoreTable{has_stalled}, read(order_), read(table_),
                 read_write(particles.bodies), write(particles.velocities),
                 read_write(particles.labels), write(orbits_));
  if (pace.now == 1 && !has_stalled && step.potentials == Potentials::compute) {
    evaluate(particles, step);
  }
}

void Hermite::go_on() {
  if (burst_) {
    queue().replay(*burst_);
  } else if (comm().size() == 1) {
    substep_alone();
  } else {
    substep_with_others();
  }
}

void Hermite::substep_alone() {
  predict();
  queue().submit(forces_and_jerks_, read(table_), read(count_), read(movers_), write(tugs_));
  correct(rows_, tugs_);
}

void Hermite::substep_with_others() {
  predict();
  const LocalIndex count = queue().fetch(count_)[0];
  const auto listed_rows = queue().split(read(rows_), {count});
  const auto listed_movers = queue().split(read(movers_), {count});
  const auto rows = queue().fetch(listed_rows[0]);
  const auto movers = queue().fetch(listed_movers[0]);

  // The list's order changes from run to run, and must not decide who travels with whom.
  std::vector<LocalIndex> places(count);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](LocalIndex place) { return rows[place]; });
  std::vector<LocalIndex> sorted_rows;
  std::vector<kernels::Mover> sorted_movers;
  for (const LocalIndex place : places) {
    sorted_rows.push_back(rows[place]);
    sorted_movers.push_back(movers[place]);
  }

  const auto sum_own = [&](const Buffer<kernels::Mover>& visitors, Buffer<kernels::Tug>& tugs) {
    Buffer<LocalIndex> all;
    queue().set(all, static_cast<LocalIndex>(visitors.size()));
    queue().submit(forces_and_jerks_, read(table_), read(all), read(visitors), write(tugs));
  };
  correct(buffer_of(queue(), sorted_rows),
          visit_ranks<kernels::Tug, kernels::Mover>(comm(), queue(), sorted_movers, sum_own));
}

void Hermite::predict() {
  queue().submit(kernels::Predict{}, read(device_pace_), read_write(table_), read_write(count_),
                 read_write(rows_), read_write(movers_));
}

void Hermite::correct(const Buffer<LocalIndex>& rows, const Buffer<kernels::Tug>& tugs) {
  queue().submit(kernels::Correct{eta()}, read(external_fields()), read(rows), read(tugs),
                 read_write(table_), read_write(count_), read_write(device_pace_));
}

kernels::Pace Hermite::agree_on_pace() {
  kernels::Pace pace = queue().fetch(device_pace_)[0];
  if (comm().size() == 1) return pace;
  pace.deepest = comm().max(pace.deepest);
  queue().set(device_pace_, pace);
  return pace;
}

bool Hermite::advance_aside(Particles& copy, const Step& step, const Pause& give_up) {
  const bool had_orbits = has_orbits_;
  Buffer<kernels::Orbit> kept(orbits_.size());
  queue().submit(kernels::Copy<kernels::Orbit>{}, read(orbits_), write(kept));
  const bool is_complete = BlockSteps::advance_aside(copy, step, give_up);
  orbits_ = std::move(kept);
  has_orbits_ = had_orbits;
  return is_complete;
}

void Hermite::fields(Archive& archive) {
  BlockSteps::fields(archive);
  archive.value("has_orbits", has_orbits_);
  archive.rows<double>("accelerations_jerks_and_steps", orbits_);
}

}  // namespace sparsec
