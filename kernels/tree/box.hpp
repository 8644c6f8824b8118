#pragma once

#include <cmath>

#include "core/vec3.hpp"

namespace sparsec::kernels {

struct Box {
  Vec3 low;
  Vec3 high;

  /// Joining this with any box gives that box.
  SPARSEC_PORTABLE static Box none() {
    return {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
  }

  SPARSEC_PORTABLE Vec3 half_widths() const { return 0.5 * (high - low); }
  SPARSEC_PORTABLE Vec3 centre() const { return low + half_widths(); }
};

SPARSEC_PORTABLE Box joined(const Box& a, const Box& b) {
  const auto least = [](double p, double q) { return p < q ? p : q; };
  const auto most = [](double p, double q) { return p > q ? p : q; };
  return {{least(a.low.x, b.low.x), least(a.low.y, b.low.y), least(a.low.z, b.low.z)},
          {most(a.high.x, b.high.x), most(a.high.y, b.high.y), most(a.high.z, b.high.z)}};
}

}  // namespace sparsec::kernels
