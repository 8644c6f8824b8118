#pragma once

#include <cstdint>
#include <vector>

#include "kernels/gravity/error_scale.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

/// Percentiles of |a - a_exact| over its ErrorScale. A value that is not finite counts as an
/// infinite error.
struct ForceError {
  double median = 0;
  double p99 = 0;
  double worst = 0;
};

/// The exact accelerations of 4,096 of the particles that are not dormant, or of all if there are
/// fewer. The sample depends only on the seed and the ids. All ranks make each call.
class ForceCheck {
 public:
  /// Picks the sample, and sums its exact accelerations. The fields need not be set.
  ForceCheck(const Communicator& comm, Queue& queue, const Particles& particles,
             const TypedLaw& law, std::uint64_t seed);

  /// For the same particles at the same positions, in any order and on any ranks. Their fields must
  /// have potentials.
  ForceError measure(const Particles& particles) const;

  std::size_t size() const { return hashes_.size(); }

  double median_acceleration() const { return scale_.median_acceleration; }

 private:
  const Communicator* comm_;
  Queue* queue_;
  std::uint64_t seed_;
  kernels::ErrorScale scale_{};
  std::vector<std::uint64_t> hashes_;  ///< of the whole sample, rising
  std::vector<Vec3> exact_;            ///< in the same order
};

}  // namespace sparsec
