#include "nbody/gravity/tree_gravity.hpp"

#include "core/stopwatch.hpp"

namespace sparsec {

TreeGravity::TreeGravity(const Communicator& comm, Queue& queue, Log& log, const TypedLaw& law,
                         const TreeGoal& goal)
    : comm_(&comm), queue_(&queue), log_(&log), law_(law), fmm_(comm, queue, law), tuning_(goal) {}

void TreeGravity::accelerate(Particles& particles, Potentials /*potentials*/) {
  if (tuning_.check_is_due()) {
    evaluate_and_check(particles);
  } else if (evaluate(particles, settings())) {
    tuning_.count_work(report_.cost.work);
  }
}

void TreeGravity::accelerate_aside(Particles& copy) {
  Domain domain = domain_;
  fmm_.evaluate(copy, settings(), domain);
}

void TreeGravity::fields(Archive& archive, Particles& particles) {
  archive.rows<double>("accelerations_and_potentials", particles.fields);
  domain_.fields(archive);
  tuning_.fields(archive);
}

bool TreeGravity::evaluate(Particles& particles, const TreeSettings& settings) {
  const auto cost = fmm_.evaluate(particles, settings, domain_);
  if (cost) report_.cost = *cost;
  return cost.has_value();
}

void TreeGravity::evaluate_and_check(Particles& particles) {
  queue_->wait();
  const Stopwatch whole;
  const bool is_first = !tuning_.has_been_checked();
  if (is_first && !evaluate(particles, tuning_.rough_settings())) return;

  const ForceCheck check(*comm_, *queue_, particles, law_, tuning_.checks());
  tuning_.set_median_acceleration(check.median_acceleration());
  double last_pass_seconds = 0;
  for (int pass = 1;; ++pass) {
    const Stopwatch stopwatch;
    if (!evaluate(particles, settings())) return;
    queue_->wait();
    last_pass_seconds = stopwatch.seconds();

    report_.error = check.measure(particles);
    if (tuning_.judge(report_.error, pass) == Tuning::Verdict::keep) break;
    if (is_first || pass > 1) continue;
    ++report_.failed_checks;
    log_->info(
        "a check found a force error of {:.1e} (99th percentile), {:.1e} (worst); "
        "computing those forces again more strictly",
        report_.error.p99, report_.error.worst);
  }
  const auto all = static_cast<double>(comm_->sum(particles.size()));
  tuning_.schedule_check(report_.cost.work, all * static_cast<double>(check.size()));
  ++report_.checks;
  report_.check_seconds += whole.seconds() - last_pass_seconds;
}

}  // namespace sparsec
