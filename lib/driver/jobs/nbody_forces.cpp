#include "driver/jobs/nbody_forces.hpp"

#include <cmath>

#include "core/text.hpp"
#include "nbody/gravity/direct_gravity.hpp"

namespace sparsec {
namespace {

ForceMethod resolve_method(const Communicator& comm, Queue& queue, const NbodyOptions& options,
                           const Particles& particles, const Hdf5Reader* checkpoint) {
  if (checkpoint != nullptr) {
    return static_cast<ForceMethod>(checkpoint->value<std::int64_t>("", "gravity_method"));
  }
  return choose_method(options, comm.sum(std::ssize(particles)),
                       comm.sum(std::ssize(particles.find_sources(queue))), queue.worker());
}

}  // namespace

NbodyForces::NbodyForces(const Workplace& workplace, Queue& queue, const NbodyOptions& options,
                         const Particles& particles, const Hdf5Reader* checkpoint)
    : workplace_(workplace),
      queue_(&queue),
      options_(options),
      count_(workplace.comm->partition_of(particles.size()).total()),
      is_chosen_(!options.method && checkpoint == nullptr),
      method_(resolve_method(*workplace.comm, queue, options, particles, checkpoint)) {
  workplace.settings->resolve("gravity.method", force_method_names.of(method_));
  if (method_ == ForceMethod::direct) {
    const Precision precision = options.precision.value_or(Precision::float64);
    workplace.settings->resolve("gravity.precision", precision_names.of(precision));
    gravity_ =
        std::make_unique<DirectGravity>(*workplace.comm, queue, particles, options.law, precision);
    return;
  }
  auto tree = std::make_unique<TreeGravity>(*workplace.comm, queue, options.law,
                                            TreeGoal{options.accuracy, options.precision});
  tree_ = tree.get();
  gravity_ = std::move(tree);
}

void NbodyForces::fields(Archive& archive, Particles& particles) {
  archive.value("gravity_method", method_);
  gravity_->fields(archive, particles);
}

void NbodyForces::introduce(const Particles& particles, std::int64_t step) {
  std::string method =
      fmt::format("direct summation in {} precision",
                  precision_names.of(options_.precision.value_or(Precision::float64)));
  if (tree_ != nullptr) {
    const kernels::Expansion expansion = tree_->report().last.expansion;
    method =
        fmt::format("a tree of order {} in {} precision, for an accuracy of {:g}", expansion.order,
                    precision_names.of(expansion.precision), options_.accuracy);
  }
  if (tree_ == nullptr || tree_->report().checks == 0) check(particles, step);
  workplace_.log->info("{}{}: force error {:.1e} (median), {:.1e} (99th percentile)",
                       is_chosen_ ? "gravity.method = \"auto\" picks " : "", method, error().median,
                       error().p99);
  report_failures(step);
}

void NbodyForces::report_failures(std::int64_t step) {
  if (tree_ == nullptr) return;
  const TreeGravity::Report& report = tree_->report();
  if (report.lost_causes > reported_.lost_causes) {
    if (reported_.lost_causes == 0) warn_if_inaccurate();
  } else if (report.failed_checks > reported_.failed_checks) {
    workplace_.log->info(
        "by step {} the force error had grown too near gravity.accuracy, or past it; those forces "
        "were computed again, to {:.1e} (99th percentile)",
        step, report.error.p99);
  }
  reported_ = report;
}

void NbodyForces::check(const Particles& particles, std::int64_t step) {
  const ScopedTimer timer(check_seconds_);
  // The tree's own checks count their seeds up from 0, so this sample is another.
  const ForceCheck check(*workplace_.comm, *queue_, particles, options_.law,
                         ~static_cast<std::uint64_t>(step));
  error_ = check.measure(particles);
  if (tree_ != nullptr) tree_checks_before_ = tree_->report().checks;
  warn_if_inaccurate();
}

ForceError NbodyForces::error() const {
  const bool tree_is_later = tree_ != nullptr && tree_->report().checks > tree_checks_before_;
  return tree_is_later ? tree_->report().error : error_;
}

double NbodyForces::seconds_checking_within() const {
  return tree_ != nullptr ? tree_->report().check_seconds : 0;
}

void NbodyForces::warn_if_inaccurate() const {
  const ForceError found = error();
  const bool is_single = options_.precision == Precision::float32;
  if (tree_ == nullptr) {
    if (!is_single || found.p99 <= 1e-3) return;
    workplace_.log->note(
        "forces are off by {:.0e}; this system needs gravity.precision = \"double\"", found.p99);
  } else if (found.p99 > options_.accuracy || found.worst > 10 * options_.accuracy) {
    workplace_.log->note(
        "forces are off by {:.1e} (99th percentile) and {:.1e} (worst), which gravity.accuracy "
        "does not allow; {}",
        found.p99, found.worst,
        is_single && tree_->report().lost_causes > 0
            ? "this system needs gravity.precision = \"double\""
            : "shorten time.dt, so that the system changes less between checks, or use "
              "gravity.method = \"direct\"");
  }
}

void NbodyForces::summarize(Summary& summary) const {
  summary.set("method", force_method_names.of(method_));
  summary.set("force_error/median", error().median);
  summary.set("force_error/p99", error().p99);
  summary.set("force_error/worst", error().worst);
  summary.set("seconds/check", check_seconds_ + seconds_checking_within());
  if (tree_ == nullptr) return;

  const TreeGravity::Report& report = tree_->report();
  const auto each = [&](unsigned long long total) {
    return static_cast<double>(total) / static_cast<double>(count_);
  };
  summary.set("tree/accuracy", options_.accuracy);
  summary.set("tree/order", std::int64_t{report.last.expansion.order});
  summary.set("tree/precision", precision_names.of(report.last.expansion.precision));
  summary.set("tree/greatest_p99", std::max(report.greatest_p99, error_.p99));
  summary.set("tree/repeats", report.repeats);
  summary.set("tree/checks", report.checks);
  summary.set("tree/failed_checks", report.failed_checks);
  summary.set("tree/pairs_per_particle", each(report.last.tally.pairs));
  summary.set("tree/expansions_per_particle",
              each(report.last.tally.far + report.last.tally.points));
  summary.set("tree/imbalance", report.last.imbalance);
  summary.set("tree/bytes_sent", static_cast<std::int64_t>(report.last.bytes_sent));
}

}  // namespace sparsec
