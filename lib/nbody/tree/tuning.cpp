#include "nbody/tree/tuning.hpp"

#include <algorithm>
#include <cmath>

namespace sparsec {
namespace {

/// A check fails above this share of the accuracy, since its sample is good to about a tenth.
constexpr double failure = 0.9;

/// The worst error among millions is about twice the sample's. So that it stays below ten times the
/// accuracy, the sample's is steered to this many times the aim, if that is the stricter.
constexpr double worst_over_p99 = 4.5;

/// Bounds on the tolerance, over the accuracy. A looser one would let single interactions spoil a
/// particle. If a much tighter one seems needed, the error comes from rounding.
constexpr double loosest = 4;
constexpr double tightest_before_double = 0.03;
constexpr double tightest = 3e-3;

constexpr double checking_share = 0.03;
constexpr double price_of_checked_pair = 2;
constexpr LocalIndex leaf_size = 32;

/// The fastest, by measurements on Plummer spheres.
int order_for(double accuracy, Precision precision) {
  if (precision == Precision::float64) return accuracy >= 1e-4 ? 5 : 7;
  if (accuracy >= 4e-3) return 4;
  return accuracy >= 4e-4 ? 5 : 6;
}

}  // namespace

Tuning::Tuning(const TreeGoal& goal) : goal_(goal) {
  start_in(goal.precision.value_or(Precision::float32));
}

void Tuning::start_in(Precision precision) {
  precision_ = precision;
  tolerance_ = goal_.accuracy;
}

TreeSettings Tuning::settings() const {
  return {{order_for(goal_.accuracy, precision_), precision_},
          leaf_size,
          tolerance_,
          median_acceleration_};
}

TreeSettings Tuning::rough_settings() const { return {settings().expansion, leaf_size, HUGE_VAL}; }

Tuning::Verdict Tuning::judge(const ForceError& error, int pass) {
  constexpr int most_passes = 16;
  constexpr int most_passes_to_loosen = 4;
  const double share = std::max(error.p99, error.worst / worst_over_p99) / goal_.accuracy;
  const bool may_use_double = !goal_.precision && precision_ == Precision::float32;
  const double least = (may_use_double ? tightest_before_double : tightest) * goal_.accuracy;
  const bool is_stuck = !std::isfinite(share) || tolerance_ <= least;
  if (share > failure && is_stuck && may_use_double) {
    start_in(Precision::float64);
    return Verdict::redo;
  }
  if ((share > failure && is_stuck) || pass == most_passes) return Verdict::keep;

  // The error grows a little more slowly than the tolerance. A later check loosens it warily.
  const double most = has_been_checked() ? 1.3 : 4;
  const double factor = std::clamp(std::pow(aim / share, 1.1), 0.1, most);
  const double before = tolerance_;
  tolerance_ = std::clamp(factor * before, least, loosest * goal_.accuracy);
  if (share > failure) {
    if (pass == 1 && has_been_checked()) evaluations_between_checks_ /= 8;
    return Verdict::redo;
  }
  const bool is_far_off = std::abs(std::log(tolerance_ / before)) > 0.1;
  return !has_been_checked() && is_far_off && pass < most_passes_to_loosen ? Verdict::redo
                                                                           : Verdict::keep;
}

/// Checks start close together, and again after a failure, since the system may be changing fast.
void Tuning::schedule_check(double evaluation_work, double pairs) {
  const double affordable = price_of_checked_pair * pairs / checking_share / evaluation_work;
  evaluations_between_checks_ =
      std::max(4.0, std::min(2 * evaluations_between_checks_, affordable));
  work_until_check_ = evaluations_between_checks_ * evaluation_work;
  ++checks_;
}

void Tuning::fields(Archive& archive) {
  double accuracy = goal_.accuracy;
  archive.value("tree_accuracy", accuracy);
  if (accuracy != goal_.accuracy) return;
  archive.value("tree_precision", precision_);
  archive.value("tree_tolerance", tolerance_);
  archive.value("tree_median_acceleration", median_acceleration_);
  archive.value("tree_checks", checks_);
  archive.value("tree_work_until_check", work_until_check_);
  archive.value("tree_evaluations_between_checks", evaluations_between_checks_);
}

}  // namespace sparsec
