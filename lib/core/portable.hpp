#pragma once

/// Marks a function that both CPU loops and CUDA kernels call.
#ifdef __CUDACC__
#define SPARSEC_PORTABLE __host__ __device__ inline
#else
#define SPARSEC_PORTABLE inline
#endif
