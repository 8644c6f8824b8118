#pragma once

#include "core/sizes.hpp"

namespace sparsec::kernels {

/// Multiplies by a prime near 2^32 over the golden ratio. Only the high bits are well mixed.
SPARSEC_PORTABLE LocalIndex fibonacci_hash(LocalIndex number) { return number * 0x9e3779b1; }

}  // namespace sparsec::kernels
