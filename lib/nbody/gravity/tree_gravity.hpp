#pragma once

#include "nbody/gravity/check_schedule.hpp"
#include "nbody/gravity/force_error.hpp"
#include "nbody/gravity/gravity.hpp"
#include "nbody/gravity/tuning.hpp"
#include "nbody/tree/fmm.hpp"

namespace sparsec {

/// Gravity by the fast multipole method, held to an accuracy by checks against a direct sum. It
/// sorts the particles and moves them between ranks, and always computes potentials.
class TreeGravity final : public Gravity {
 public:
  /// What this object has done and found. It steers nothing.
  struct Report {
    Evaluation last;
    ForceError error;         ///< at the last check
    double greatest_p99 = 0;  ///< that a check of settled settings found, before any remedy
    std::int64_t checks = 0;
    std::int64_t failed_checks = 0;  ///< of settled settings
    std::int64_t lost_causes = 0;    ///< checks that no settings could pass
    std::int64_t repeats = 0;        ///< evaluations done again because accelerations fell sharply
    double check_seconds = 0;        ///< with the passes that were done again
  };

  /// The law's kernel may not be additive.
  TreeGravity(const Communicator& comm, Queue& queue, const TypedLaw& law, const TreeGoal& goal);

  void accelerate(Particles& particles, Potentials potentials) override;
  void accelerate_awake(Particles& particles, Wakefulness counts) override;
  void aside(const std::function<void()>& work) override;
  bool holds_fields() const override { return course_.tuning.is_settled(); }
  void fields(Archive& archive, Particles& particles) override;

  /// Sets rough fields for particles that have none, which `accelerate` needs after its first call.
  void estimate(Particles& particles) { evaluate(particles, course_.tuning.rough_settings()); }

  const Report& report() const { return report_; }

 private:
  /// All that one evaluation hands to the next, beside the particles.
  struct Course {
    Tuning tuning;
    CheckSchedule schedule;
    Domain domain;
  };

  /// Returns false after a fault.
  bool evaluate(Particles& particles, const TreeSettings& settings);
  /// With the tuned settings, and again if its errors were judged against the wrong accelerations.
  bool evaluate_soundly(Particles& particles);
  void check(Particles& particles);
  CheckSchedule::Signs signs() const;

  const Communicator* comm_;
  Queue* queue_;
  TypedLaw law_;
  Fmm fmm_;
  Course course_;
  Report report_;
  double pass_seconds_ = 0;  ///< of the last one
};

}  // namespace sparsec
