// The part of a `Math` (see pair-inl.hpp) that shifting an expansion needs, for one number at a
// time. device_math.cuh adds the rest for a CUDA thread.
#pragma once

#include "core/portable.hpp"

namespace sparsec::kernels {

template <class T>
struct ScalarMath {
  using Real = T;
  using Vector = T;

  SPARSEC_PORTABLE static T splat(double x) { return static_cast<T>(x); }
  SPARSEC_PORTABLE static T mul_add(T a, T b, T c) { return a * b + c; }
};

}  // namespace sparsec::kernels
