// Sharing out the curve among the ranks by counted work.
#pragma once

#include "kernels/tree/curve.hpp"
#include "kernels/tree/traverse.hpp"

namespace sparsec::kernels {

/// What the parts of an evaluation cost, in pairs of the near field.
struct Prices {
  double far;
  double point;
  double particle;  ///< its key, sort and shifts

  /// Label::work counts in this many pairs.
  static constexpr double work_unit = 16;

  double of(const Tally& tally, std::size_t particles) const {
    return static_cast<double>(tally.pairs) + far * static_cast<double>(tally.far) +
           point * static_cast<double>(tally.points) + particle * static_cast<double>(particles);
  }
};

/// Shares the cost of each cell's lists among the particles that it serves.
struct ChargeWork {
  static constexpr const char* name = "charge work";
  Prices prices;
  LocalIndex leaves;
  bool adds;  ///< to the particles' work, which is otherwise replaced

  struct Views {
    In<Node> nodes;
    In<Target> targets;
    In<Lists> lists;
    Out<Label> labels;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// A stretch of particles, which are neighbours on the curve if they were sorted lately.
struct WorkSample {
  Vec3 position;  ///< of the middle one
  double work;
};

struct SampleWork {
  static constexpr const char* name = "sample work";

  struct Views {
    In<Body> bodies;
    In<Label> labels;
    Out<WorkSample> samples;  ///< no more than there are particles
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Turns places on the curve into keys to sort by: 0 for a particle that stays, else 1 + its owner.
struct FindOwners {
  static constexpr const char* name = "find owners";
  Grid grid;
  LocalIndex rank;

  struct Views {
    In<DeepKey> cuts;  ///< where each rank after the first begins
    In<Body> bodies;
    Out<std::uint64_t> keys;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
