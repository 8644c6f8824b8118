// The `Math` of pair-inl.hpp for a CUDA thread.
#pragma once

#include "kernels/gravity/frame.hpp"
#include "kernels/gravity/scalar_math.hpp"

#define SPARSEC_PAIR_INLINE __device__ __forceinline__
#define SPARSEC_PAIR_UNROLL _Pragma("unroll")

namespace sparsec::kernels {

template <class T>
struct FusedMath : ScalarMath<T> {
  __device__ static T mul_add(T a, T b, T c) { return fma(a, b, c); }
  __device__ static T neg_mul_add(T a, T b, T c) { return fma(-a, b, c); }
  __device__ static T min(T a, T b) { return fmin(a, b); }
  __device__ static T select(bool first, T a, T b) { return first ? a : b; }
  __device__ static bool any(bool condition) { return condition; }
};

template <class Real>
struct DeviceMath;

/// The hardware's approximations are good to two units in the last place.
template <>
struct DeviceMath<float> : FusedMath<float> {
  __device__ static float reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
  __device__ static float inverse_root(float x) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
  __device__ static Strength<float> newtonian(float x) {
    const float y = inverse_root(x);
    return {y * y * y, y};
  }
};

/// The hardware gives 20 bits; two terms of the series in the defect e give the rest.
template <>
struct DeviceMath<double> : FusedMath<double> {
  __device__ static double rough_inverse_root(double x) {
    asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
  }
  __device__ static double reciprocal(double x) {
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double e = fma(-x, y, 1.0);
    return fma(y, fma(e, e, e), y);
  }
  __device__ static double inverse_root(double x) {
    const double y = rough_inverse_root(x);
    const double e = fma(-x, y * y, 1.0);
    return fma(y * e, fma(0.375, e, 0.5), y);
  }
  __device__ static Strength<double> newtonian(double x) {
    const double y = rough_inverse_root(x);
    const double y2 = y * y;
    const double e = fma(-x, y2, 1.0);
    const double force = y2 * y * fma(fma(1.875, e, 1.5), e, 1.0);
    return {force, force * x};
  }
};

}  // namespace sparsec::kernels
