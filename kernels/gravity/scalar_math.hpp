// The `Math` of pair-inl.hpp for one number at a time, to the last digit.
#pragma once

#include <cmath>

#include "kernels/gravity/frame.hpp"

namespace sparsec::kernels {

template <class T>
struct ScalarMath {
  using Real = T;
  using Vector = T;

  SPARSEC_PORTABLE static T splat(double x) { return static_cast<T>(x); }
  SPARSEC_PORTABLE static T mul_add(T a, T b, T c) { return a * b + c; }
  SPARSEC_PORTABLE static T neg_mul_add(T a, T b, T c) { return c - a * b; }
  SPARSEC_PORTABLE static T min(T a, T b) { return a < b ? a : b; }
  SPARSEC_PORTABLE static T select(bool first, T a, T b) { return first ? a : b; }
  SPARSEC_PORTABLE static bool any(bool condition) { return condition; }
  SPARSEC_PORTABLE static T reciprocal(T x) { return 1 / x; }
  SPARSEC_PORTABLE static T inverse_root(T x) { return 1 / std::sqrt(x); }

  SPARSEC_PORTABLE static Strength<T> newtonian(T x) {
    const T y = inverse_root(x);
    return {y * y * y, y};
  }
};

}  // namespace sparsec::kernels
