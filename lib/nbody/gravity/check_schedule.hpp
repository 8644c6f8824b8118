#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "io/archive.hpp"

namespace sparsec {

/// Says when the tree's error is to be checked. It goes by counted work and by the accelerations,
/// never by a clock, so a run is steered alike however fast it goes.
class CheckSchedule {
 public:
  /// What an evaluation says of the system.
  struct Signs {
    double work = 0;
    double mean_log_acceleration = 0;
  };

  /// Counts an evaluation. A check is due if enough work has been done to pay for one, or if the
  /// system is no longer the one that the last check saw.
  bool is_due_after(Signs now) {
    count(now.work);
    return work_until_check_ <= 0 || std::abs(std::log(now.work / checked_.work)) > 0.15 ||
           std::abs(now.mean_log_acceleration - checked_.mean_log_acceleration) > 0.25;
  }

  /// Counts an evaluation of only some particles, which says nothing of the system as a whole.
  void count(double work) { work_until_check_ -= work; }

  /// Records a check that summed this many pairs. The gap to the next doubles until checks are
  /// cheap enough, and shrinks after a failure.
  void note_check(Signs now, double pairs, bool failed) {
    constexpr double share_of_work = 0.03;
    constexpr double price_of_pair = 2;  // since it is in double precision
    const double affordable = price_of_pair * pairs / share_of_work / now.work;
    gap_ = std::max(2.0, std::min(failed ? gap_ / 4 : 2 * gap_, affordable));
    work_until_check_ = gap_ * now.work;
    checked_ = now;
    ++checks_;
  }

  std::int64_t checks() const { return checks_; }

  void fields(Archive& archive) {
    archive.value("tree_checks", checks_);
    archive.value("tree_check_gap", gap_);
    archive.value("tree_work_until_check", work_until_check_);
    archive.value("tree_checked_work", checked_.work);
    archive.value("tree_checked_log_acceleration", checked_.mean_log_acceleration);
  }

 private:
  std::int64_t checks_ = 0;
  double gap_ = 4;  ///< in evaluations
  double work_until_check_ = 0;
  Signs checked_;
};

}  // namespace sparsec
