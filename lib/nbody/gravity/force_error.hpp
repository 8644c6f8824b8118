#pragma once

#include "nbody/particles.hpp"

namespace sparsec {

/// Percentiles of |a - a_exact| / |a_exact|.
struct ForceError {
  double median = 0;
  double p99 = 0;
};

/// Compares the accelerations of about a thousand evenly spaced particles with a plain sum in
/// double precision. Where forces cancel, as at the centre of a lattice, the error is taken
/// relative to a thousandth of the median acceleration.
ForceError measure_force_error(const Communicator& comm, Queue& queue, const Particles& particles,
                               const ForceLaw& law);

}  // namespace sparsec
