#pragma once

namespace sparsec::kernels {

/// The widest of the kernels' instruction sets that this processor has.
const char* simd_name();

}  // namespace sparsec::kernels
