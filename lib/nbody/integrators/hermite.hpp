#pragma once

#include "kernels/hermite/substep.hpp"
#include "kernels/hermite/transfer.hpp"
#include "nbody/integrators/block_steps.hpp"

namespace sparsec {

/// The fourth-order scheme of Makino and Aarseth (1992), with Plummer softening. It sums its own
/// forces and jerks, in double precision; the gravity only gives the fields for output.
///
/// Particles stay on their ranks. In a substep the awake ones visit all ranks, and their owners add
/// up the sums.
class Hermite final : public BlockSteps {
 public:
  Hermite(const Surroundings& surroundings, const Particles& particles, double eta);

  bool advance_aside(Particles& copy, const Step& step, const Pause& give_up) override;
  void fields(Archive& archive) override;

 private:
  void take_substeps(Particles& particles, kernels::Pace& pace, const Step& step,
                     const Pause& pause) override;

  /// Takes a substep, or on one GPU a burst of them.
  void go_on();
  void substep_alone();
  void substep_with_others();
  void predict();
  void correct(const Buffer<LocalIndex>& rows, const Buffer<kernels::Tug>& tugs);
  /// The pace on which the ranks agree.
  kernels::Pace agree_on_pace();

  Buffer<kernels::Orbit> orbits_;
  bool has_orbits_ = false;

  Buffer<LocalIndex> order_;  ///< the particle in each row of the table; those with mass come first
  kernels::ForcesAndJerks forces_and_jerks_{};

  // These are filled anew by each call.
  Buffer<double> table_;
  Buffer<kernels::Pace> device_pace_{1};
  Buffer<LocalIndex> count_;  ///< of the awake particles, which the next three list
  Buffer<LocalIndex> rows_;
  Buffer<kernels::Mover> movers_;
  Buffer<kernels::Tug> tugs_;

  std::optional<Recording> burst_;  ///< on a lone GPU
};

}  // namespace sparsec
