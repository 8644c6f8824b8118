// The kicks and drifts of a leapfrog with individual steps.
#pragma once

#include <array>

#include "core/sizes.hpp"
#include "kernels/context.hpp"
#include "kernels/gravity/external_field.hpp"

namespace sparsec::kernels {

/// Drifts all particles, makes dormant those whose steps are longer than the level's, and counts
/// the others.
struct DriftAndWake {
  static constexpr const char* name = "drift and wake";
  double dt;
  int level;

  struct Views {
    In<Vec3> velocities;
    Out<Body> bodies;
    Out<Label> labels;
    Out<LocalIndex> awake;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Gives each awake particle the closing kick of its last step, a new level, and the opening kick
/// of its next step. At the start and the end of the run's step there is only one of the two.
struct KickAwake {
  static constexpr const char* name = "kick awake";
  double dt;    ///< of level 0
  double time;  ///< as a fraction of it
  /// For each type, the square of the longest step times the acceleration: 2 eta softening.
  std::array<double, particle_types> reaches;

  struct Views {
    In<ExternalField> external;
    In<Body> bodies;
    In<Field> fields;
    Out<Vec3> velocities;
    Out<Label> labels;
    Out<int> deepest;  ///< of the new levels
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Flags the awake particles of some types.
struct FlagAwake {
  static constexpr const char* name = "flag awake";
  std::array<bool, particle_types> types;

  struct Views {
    In<Label> labels;
    Out<LocalIndex> flags;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// fields[indices[k]].acceleration = accelerations[k]
struct SetAccelerations {
  static constexpr const char* name = "set accelerations";

  struct Views {
    In<LocalIndex> indices;
    In<Vec3> accelerations;
    Out<Field> fields;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
