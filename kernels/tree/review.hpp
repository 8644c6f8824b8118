#pragma once

#include "kernels/context.hpp"
#include "kernels/gravity/error_scale.hpp"
#include "kernels/tree/cells.hpp"

namespace sparsec::kernels {

/// How the new accelerations compare with the old ones that an evaluation's errors were judged by.
struct Review {
  GlobalIndex particles;
  GlobalIndex lax;       ///< allowed half as much error again as they should have been
  GlobalIndex very_lax;  ///< allowed three times as much, even against the median acceleration
  double log_scales;     ///< the sum of the logarithm of each one's scale, as its leaf's least

  SPARSEC_PORTABLE bool is_sound() const { return very_lax == 0 && 100 * lax <= particles; }
};

SPARSEC_PORTABLE Review operator+(const Review& a, const Review& b) {
  return {a.particles + b.particles, a.lax + b.lax, a.very_lax + b.very_lax,
          a.log_scales + b.log_scales};
}

struct ReviewAllowances {
  static constexpr const char* name = "review allowances";
  LocalIndex leaves;
  ErrorScale scale;
  double scale_per_allowance;

  struct Views {
    In<Node> nodes;
    In<Target> targets;
    In<Label> labels;
    In<Field> fields;
    Out<Review> review;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
