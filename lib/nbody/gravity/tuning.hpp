#pragma once

#include <optional>

#include "nbody/gravity/force_error.hpp"
#include "nbody/tree/fmm.hpp"

namespace sparsec {

struct TreeGoal {
  static constexpr double finest = 1e-6;
  static constexpr double coarsest = 1e-2;

  double accuracy = 1e-3;  ///< which the 99th percentile of the error is to stay below
  std::optional<Precision> precision;
};

/// Turns an accuracy into settings, and corrects them by measured errors.
class Tuning {
 public:
  enum class Verdict {
    keep,
    refine,   ///< the first check's error is well off the aim; evaluate again
    tighten,  ///< the error is too large; evaluate again
    give_up,  ///< it is too large, and no settings that the goal allows would help
  };

  /// The share of the accuracy that the 99th percentile is steered to. The rest is room for drift
  /// between two checks.
  static constexpr double aim = 0.7;

  explicit Tuning(const TreeGoal& goal);

  TreeSettings settings() const;

  /// For a first pass, which gives the next the accelerations that it judges errors against.
  TreeSettings rough_settings() const;

  /// Whether a check has confirmed the settings, or found that no others would do better.
  bool is_settled() const { return state_.is_settled; }

  void set_median_acceleration(double median) { state_.median_acceleration = median; }

  /// Takes the error of a check's pass number `pass`, from 1, and corrects the settings.
  Verdict judge(const ForceError& error, int pass);

  /// What was learnt for another goal is dropped.
  void fields(Archive& archive);

 private:
  struct State {
    Precision precision;
    double tolerance;
    double median_acceleration = 0;
    bool is_settled = false;
  };

  Verdict tighten(double share);
  /// Moves the tolerance towards the aim, from an error of this share of the accuracy.
  void steer(double share);
  bool may_use_double() const;
  double least_tolerance() const;

  TreeGoal goal_;
  State state_;
};

}  // namespace sparsec
