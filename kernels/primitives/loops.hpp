// Loops for kernels that are written once. A source that includes this header is compiled twice:
// by the host compiler, where `Backend` is Cpu, and by nvcc, where it is Cuda.
//
//   for_each(backend, n, body)           body(i) for every i below n, in any order
//   for_each_heavy(backend, n, body)     the same, for long bodies that need many registers
//   for_each_share(backend, n, body)     body(share), where the shares cover every i once
//   reduce<V>(backend, n, body, finish)  finish(the sum over all shares of body(share))
//   for_each_where(share, test, body)    within a body: body(i) for the share's i that pass
//
// A share lets the body read scalars once, outside its loop. Exactly one share `leads()`, even when
// n is 0. V needs `+`, and V{} must be its zero. The order of the sum depends only on n and on the
// device. `finish` runs once, after every body, on the same device.
//
// Several vectors of n elements each are done in one launch, with the vector's number k in front:
//
//   for_each_share(backend, vectors, n, body)     body(k, share)
//   reduce<V>(backend, vectors, n, body, finish)  finish(k, the sum of body(k, share))
//   reduce(backend, n, body, sums)                the same, stored in sums[k]
//
// Write bodies as SPARSEC_LAMBDA(arguments) { ... }, which copies the kernel's parameters into
// them. Mark a function that walks a share SPARSEC_IN_LOOP.
#pragma once

#ifdef __CUDACC__
#include "kernels/primitives/loops_cuda.cuh"
#define SPARSEC_LAMBDA [ =, *this ] __device__
#define SPARSEC_IN_LOOP __device__ inline
#else
#include "kernels/primitives/loops_cpu.hpp"
#define SPARSEC_LAMBDA [ =, *this ]
#define SPARSEC_IN_LOOP inline
#endif

namespace sparsec::kernels {

#ifdef __CUDACC__
using Backend = Cuda;
#else
using Backend = Cpu;
#endif

/// A value for `reduce` whose sum is the maximum, of numbers from 0 up.
template <class Number>
struct Greatest {
  Number value;

  friend SPARSEC_PORTABLE Greatest operator+(Greatest a, Greatest b) {
    return a.value < b.value ? b : a;
  }
};

template <class Value>
struct StoreSum {
  Out<Value> sums;

  SPARSEC_PORTABLE void operator()(std::size_t k, const Value& sum) const { sums[k] = sum; }
};

template <class Value, class Body>
void reduce(const Backend& backend, std::size_t count, const Body& body, Out<Value> sums) {
  reduce<Value>(backend, sums.size(), count, body, StoreSum<Value>{sums});
}

}  // namespace sparsec::kernels
