#pragma once

/// Marks a function that both CPU loops and CUDA kernels call.
#ifdef __CUDACC__
#define SPARSEC_PORTABLE __host__ __device__ inline
#else
#define SPARSEC_PORTABLE inline
#endif

/// Unrolls a short loop whole, so that the host compiler can vectorise the one around it.
#ifdef __CUDACC__
#define SPARSEC_UNROLL
#else
#define SPARSEC_UNROLL _Pragma("GCC unroll 32")
#endif
