#include "nbody/gravity/tuning.hpp"

#include <algorithm>
#include <cmath>

namespace sparsec {
namespace {

/// A check fails above this share of the accuracy, since its sample is good to about a tenth.
constexpr double failure = 0.85;

/// The worst error among millions is about twice the sample's. So that it stays below ten times the
/// accuracy, the sample's is steered to this many times the aim, if that is the stricter.
constexpr double worst_over_p99 = 4.5;

/// Bounds on the tolerance, over the accuracy. A looser one would let single interactions spoil a
/// particle. If a much tighter one seems needed, the error comes from rounding.
constexpr double loosest = 4;
constexpr double tightest_before_double = 0.03;
constexpr double tightest = 3e-3;

constexpr int most_passes = 16;
constexpr int most_passes_to_refine = 4;

/// From 24 to 40 the time differs by a few percent: smaller leaves trade pairs for expansions.
constexpr LocalIndex leaf_size = 32;

/// The fastest whose worst errors are tame. A higher order at a loose accuracy works at angles so
/// wide that single particles go astray.
int order_for(double accuracy, Precision precision) {
  if (precision == Precision::float64) return accuracy >= 1e-4 ? 5 : 7;
  if (accuracy >= 4e-3) return 4;
  return accuracy >= 4e-4 ? 5 : 6;
}

}  // namespace

Tuning::Tuning(const TreeGoal& goal)
    : goal_(goal), state_{goal.precision.value_or(Precision::float32), goal.accuracy} {}

TreeSettings Tuning::settings() const {
  return {{order_for(goal_.accuracy, state_.precision), state_.precision},
          leaf_size,
          state_.tolerance,
          state_.median_acceleration};
}

TreeSettings Tuning::rough_settings() const { return {settings().expansion, leaf_size, HUGE_VAL}; }

Tuning::Verdict Tuning::judge(const ForceError& error, int pass) {
  const double share = std::max(error.p99, error.worst / worst_over_p99) / goal_.accuracy;
  Verdict verdict = Verdict::keep;
  if (share > failure) {
    verdict = pass < most_passes ? tighten(share) : Verdict::give_up;
  } else {
    const double before = state_.tolerance;
    steer(share);
    const bool is_far_off = std::abs(std::log(state_.tolerance / before)) > 0.1;
    if (is_far_off && !is_settled() && pass < most_passes_to_refine) verdict = Verdict::refine;
  }
  if (verdict == Verdict::keep || verdict == Verdict::give_up) state_.is_settled = true;
  return verdict;
}

Tuning::Verdict Tuning::tighten(double share) {
  if (std::isfinite(share) && state_.tolerance > least_tolerance()) {
    steer(share);
  } else if (may_use_double()) {
    state_.precision = Precision::float64;
    state_.tolerance = goal_.accuracy;
  } else {
    return Verdict::give_up;
  }
  return Verdict::tighten;
}

/// The error grows a little more slowly than the tolerance. A later check loosens it warily.
void Tuning::steer(double share) {
  const double factor = std::clamp(std::pow(aim / share, 1.1), 0.1, is_settled() ? 1.3 : 4);
  state_.tolerance =
      std::clamp(factor * state_.tolerance, least_tolerance(), loosest * goal_.accuracy);
}

bool Tuning::may_use_double() const {
  return !goal_.precision && state_.precision == Precision::float32;
}

double Tuning::least_tolerance() const {
  return (may_use_double() ? tightest_before_double : tightest) * goal_.accuracy;
}

void Tuning::fields(Archive& archive) {
  double accuracy = goal_.accuracy;
  archive.value("tree_accuracy", accuracy);
  archive.value("tree_precision", state_.precision);
  archive.value("tree_tolerance", state_.tolerance);
  archive.value("tree_median_acceleration", state_.median_acceleration);
  archive.value("tree_is_settled", state_.is_settled);
  const bool same_precision = goal_.precision.value_or(state_.precision) == state_.precision;
  if (accuracy != goal_.accuracy || !same_precision) *this = Tuning(goal_);
}

}  // namespace sparsec
