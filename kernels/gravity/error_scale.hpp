#pragma once

#include <cmath>

#include "kernels/gravity/body.hpp"

namespace sparsec::kernels {

/// The size against which the error of an acceleration is judged: its own, unless the pulls all but
/// cancel. That takes an acceleration well below the median, and also below potential^2 / (G M),
/// which by Cauchy's inequality is at most the sum of the pulls' sizes. The second test keeps the
/// weak forces on distant particles accurate.
struct ErrorScale {
  double total_mass_times_g;
  double median_acceleration;

  SPARSEC_PORTABLE double of(const Field& field) const {
    const double pulls =
        total_mass_times_g > 0 ? field.potential / total_mass_times_g * field.potential : 0;
    return std::fmax(norm(field.acceleration), std::fmin(0.02 * pulls, 0.1 * median_acceleration));
  }
};

}  // namespace sparsec::kernels
