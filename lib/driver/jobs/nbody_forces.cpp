#include "driver/jobs/nbody_forces.hpp"

#include <cmath>

#include "core/text.hpp"
#include "nbody/gravity/direct_gravity.hpp"

namespace sparsec {
namespace {

const char* name_of(Method method) { return method == Method::tree ? "tree" : "direct"; }
const char* name_of(Precision precision) {
  return precision == Precision::float32 ? "single" : "double";
}

Method resolve_method(const NbodyOptions& options, GlobalIndex count, bool on_gpu,
                      const Hdf5Reader* checkpoint) {
  if (checkpoint == nullptr) return choose_method(options, count, on_gpu);
  return static_cast<Method>(checkpoint->value<std::int64_t>("", "gravity_method"));
}

}  // namespace

NbodyForces::NbodyForces(const Workplace& workplace, Queue& queue, const NbodyOptions& options,
                         const Particles& particles, const Hdf5Reader* checkpoint)
    : workplace_(workplace),
      queue_(&queue),
      options_(options),
      count_(workplace.comm->partition_of(particles.size()).total()),
      is_chosen_(!options.method),
      method_(resolve_method(options, count_, queue.has_device(), checkpoint)) {
  workplace.settings->resolve("gravity.method", name_of(method_));
  if (method_ == Method::direct) {
    gravity_ = std::make_unique<DirectGravity>(*workplace.comm, queue, particles, options.law,
                                               options.precision.value_or(Precision::float64));
    return;
  }
  auto tree = std::make_unique<TreeGravity>(*workplace.comm, queue, *workplace.log, options.law,
                                            TreeGoal{options.accuracy, options.precision});
  tree_ = tree.get();
  gravity_ = std::move(tree);
}

void NbodyForces::fields(Archive& archive, Particles& particles) {
  archive.value("gravity_method", method_);
  gravity_->fields(archive, particles);
}

void NbodyForces::introduce(const Particles& particles, std::int64_t step) {
  if (tree_ == nullptr || tree_->report().checks == 0) {
    check(particles, step);
  } else {
    warn_if_inaccurate();
  }
  const Precision precision = tree_ != nullptr ? tree_->settings().expansion.precision
                                               : options_.precision.value_or(Precision::float64);
  workplace_.settings->resolve("gravity.precision", name_of(precision));
  const std::string method =
      tree_ == nullptr ? "direct summation"
                       : fmt::format("a tree of order {} for an accuracy of {:g}",
                                     tree_->settings().expansion.order, options_.accuracy);
  workplace_.log->info(
      "{}{} in {} precision: force error {:.1e} (median), {:.1e} (99th percentile)",
      is_chosen_ ? "gravity.method = \"auto\" picks " : "", method, name_of(precision),
      error().median, error().p99);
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
  const double p99 = error().p99;
  if (p99 <= (tree_ != nullptr ? options_.accuracy : 1e-3)) return;
  if (options_.precision == Precision::float32) {
    workplace_.log->note(
        "forces are off by {:.1e}; this system needs gravity.precision = \"double\"", p99);
  } else if (tree_ != nullptr) {
    workplace_.log->note("forces are off by {:.1e}, which is more than gravity.accuracy", p99);
  }
}

void NbodyForces::summarize(Summary& summary) const {
  summary.set("method", name_of(method_));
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
  summary.set("tree/order", std::int64_t{tree_->settings().expansion.order});
  summary.set("tree/precision", name_of(tree_->settings().expansion.precision));
  summary.set("tree/tolerance", tree_->settings().tolerance);
  summary.set("tree/checks", report.checks);
  summary.set("tree/failed_checks", report.failed_checks);
  summary.set("tree/pairs_per_particle", each(report.cost.tally.pairs));
  summary.set("tree/expansions_per_particle",
              each(report.cost.tally.far + report.cost.tally.points));
  summary.set("tree/imbalance", report.cost.imbalance);
  summary.set("tree/bytes_sent", static_cast<std::int64_t>(report.cost.bytes_sent));
}

}  // namespace sparsec
