#include "kernels/simd_name.hpp"

#include <hwy/targets.h>

#include <cstdint>

namespace sparsec::kernels {

const char* simd_name() {
  const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  const std::int64_t best = usable & -usable;
  return best == HWY_AVX3 ? "AVX-512" : hwy::TargetName(best);
}

}  // namespace sparsec::kernels
