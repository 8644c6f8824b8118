#pragma once

#include <optional>

#include "nbody/gravity/force_error.hpp"
#include "nbody/tree/fmm.hpp"

namespace sparsec {

struct TreeGoal {
  double accuracy = 1e-3;  ///< which the 99th percentile of the error is to stay below
  std::optional<Precision> precision;
};

/// Turns an accuracy into settings, corrects them by measured errors, and says when to measure.
/// It goes by counted work alone, so a run is steered alike however fast it goes.
class Tuning {
 public:
  enum class Verdict { keep, redo };

  /// The share of the accuracy that the 99th percentile is steered to. The rest is room for drift
  /// between two checks.
  static constexpr double aim = 0.7;

  explicit Tuning(const TreeGoal& goal);

  TreeSettings settings() const;

  /// For a first pass, which gives the next the accelerations that it judges errors against.
  TreeSettings rough_settings() const;

  bool has_been_checked() const { return checks_ > 0; }
  std::int64_t checks() const { return checks_; }
  bool check_is_due() const { return work_until_check_ <= 0; }
  void count_work(double work) { work_until_check_ -= work; }

  void set_median_acceleration(double median) { median_acceleration_ = median; }

  /// Takes the error of this check's pass number `pass`, from 1, and corrects the settings.
  Verdict judge(const ForceError& error, int pass);

  /// Ends a check that summed this many pairs.
  void schedule_check(double evaluation_work, double pairs);

  /// What was learnt for another accuracy is dropped.
  void fields(Archive& archive);

 private:
  void start_in(Precision precision);

  TreeGoal goal_;
  Precision precision_{};
  double tolerance_ = 0;
  double median_acceleration_ = 0;
  std::int64_t checks_ = 0;
  double work_until_check_ = 0;
  double evaluations_between_checks_ = 4;
};

}  // namespace sparsec
