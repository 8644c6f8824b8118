#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "core/error.hpp"

namespace sparsec {

inline void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  const bool wrong_build =
      status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion;
  throw run_error("CUDA failed in {}: {}{}", action, cudaGetErrorString(status),
                  wrong_build ? "; rebuild with SPARSEC_CUDA_ARCH set for this GPU" : "");
}

}  // namespace sparsec
