#include "app/version.hpp"

#include <fmt/format.h>

#include "commit.h"
#include "driver/summary.hpp"
#include "kernels/simd_name.hpp"
#include "runtime/device.hpp"

namespace sparsec {

std::string describe_build() {
  return fmt::format("sparsec {} (commit {})\nback ends: CPU ({} here){}{}", version(),
                     SPARSEC_COMMIT, kernels::simd_name(),
                     built_with_cuda ? ", CUDA (architecture " SPARSEC_CUDA_ARCH ")" : "",
                     built_with_opencl ? ", OpenCL" : "");
}

}  // namespace sparsec
