#pragma once

#include "core/log.hpp"
#include "nbody/gravity/force_error.hpp"
#include "nbody/gravity/gravity.hpp"
#include "nbody/tree/fmm.hpp"
#include "nbody/tree/tuning.hpp"

namespace sparsec {

/// Gravity by the fast multipole method, held to an accuracy by checks against a direct sum. It
/// sorts the particles and moves them between ranks, and always computes potentials.
class TreeGravity final : public Gravity {
 public:
  /// What this object has done and found.
  struct Report {
    TreeCost cost;     ///< of the last evaluation
    ForceError error;  ///< at the last check
    std::int64_t checks = 0;
    std::int64_t failed_checks = 0;  ///< after the first; each made an evaluation start again
    double check_seconds = 0;        ///< with the passes that were done again
  };

  /// The law's kernel may not be additive.
  TreeGravity(const Communicator& comm, Queue& queue, Log& log, const TypedLaw& law,
              const TreeGoal& goal);

  void accelerate(Particles& particles, Potentials potentials) override;
  void accelerate_aside(Particles& copy) override;
  bool holds_fields() const override { return tuning_.has_been_checked(); }
  void fields(Archive& archive, Particles& particles) override;

  TreeSettings settings() const { return tuning_.settings(); }
  const Report& report() const { return report_; }

 private:
  void evaluate_and_check(Particles& particles);
  /// Returns false after a fault.
  bool evaluate(Particles& particles, const TreeSettings& settings);

  const Communicator* comm_;
  Queue* queue_;
  Log* log_;
  TypedLaw law_;
  Fmm fmm_;
  Domain domain_;
  Tuning tuning_;
  Report report_;
};

}  // namespace sparsec
