// What sparse code may assume of its scalar type. A complex type needs its own overloads here.
#pragma once

#include <concepts>

#include "core/portable.hpp"

namespace sparsec {

enum class Precision { float32, float64 };

template <class T>
struct ScalarTraits {
  using Real = T;
};

/// The type of a scalar's magnitude.
template <class T>
using RealOf = typename ScalarTraits<T>::Real;

/// Re(conj(a) b). Always double, so that long sums of floats keep their digits and their range.
template <std::floating_point T>
SPARSEC_PORTABLE double real_product(T a, T b) {
  return static_cast<double>(a) * static_cast<double>(b);
}

template <class T>
SPARSEC_PORTABLE double squared_magnitude(T a) {
  return real_product(a, a);
}

}  // namespace sparsec
