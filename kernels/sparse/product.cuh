// What the products on a CUDA device share.
#pragma once

#include "kernels/primitives/loops_cuda.cuh"
#include "kernels/sparse/product.hpp"

namespace sparsec::kernels {

/// The matrix is read once, so it is loaded in a way that leaves the cache to x.
template <class T>
__device__ T stream_in(const T& value) {
  if constexpr (is_complex<T>) {
    const double2 parts = __ldcs(reinterpret_cast<const double2*>(&value));
    return {parts.x, parts.y};
  } else {
    return __ldcs(&value);
  }
}

/// A load that need not wait for earlier stores, since no thread writes there.
template <class T>
__device__ T cached(const T& value) {
  if constexpr (is_complex<T>) {
    const double2 parts = __ldg(reinterpret_cast<const double2*>(&value));
    return {parts.x, parts.y};
  } else {
    return __ldg(&value);
  }
}

/// Every thread calls this with its part of the form.
template <class T>
__device__ void sum_form(const Operands<T>& v, const GridSum<double>& grid_sum, double part) {
  if (!v.form.empty()) grid_sum(part, [&](unsigned /*row*/, double total) { v.form[0] = total; });
}

}  // namespace sparsec::kernels
