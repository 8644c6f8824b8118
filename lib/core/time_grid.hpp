#pragma once

#include <cmath>
#include <cstdint>

namespace sparsec {

/// The times origin + k dt, on which the state always stays. dt is negative in a backward run.
struct TimeGrid {
  double origin = 0;
  std::int64_t origin_step = 0;
  double dt = 1;

  /// The last grid point that is not past a time, and what remains from there.
  struct Place {
    std::int64_t step;
    double remainder;
  };

  double time(std::int64_t step) const {
    return origin + static_cast<double>(step - origin_step) * dt;
  }

  /// Times closer together than this differ only by rounding.
  double slack(double time) const {
    return 1e-9 * std::abs(dt) + 0x1p-50 * (std::abs(time) + std::abs(origin));
  }

  /// Whether the run gets to `a` before it gets to `b`.
  bool before(double a, double b) const { return (b - a) * std::copysign(1.0, dt) > slack(b); }

  Place locate(double when) const {
    std::int64_t step = origin_step + std::llround((when - origin) / dt);
    if (before(when, time(step))) --step;
    return {step, before(time(step), when) ? when - time(step) : 0};
  }
};

}  // namespace sparsec
