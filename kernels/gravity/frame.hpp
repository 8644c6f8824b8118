// The origin and units in which pair arithmetic is done.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "kernels/gravity/direct.hpp"

namespace sparsec::kernels {

/// A position and a mass, in a frame. V is a number, or a SIMD vector of them.
template <class V>
struct alignas(std::max<std::size_t>(16, alignof(V))) Point {
  V x, y, z, mass;
};

/// Sums of m d / r^3 and m / r, in a frame.
template <class V>
struct alignas(std::max<std::size_t>(16, alignof(V))) Pull {
  V x, y, z, depth;
};

template <class Real>
SPARSEC_PORTABLE Pull<Real> operator+(const Pull<Real>& a, const Pull<Real>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.depth + b.depth};
}

/// What a force law makes of 1 / r^3 and 1 / r.
template <class V>
struct Strength {
  V force, depth;
};

struct Frame {
  Vec3 origin;
  double per_length;
  double per_mass;

  /// Body i, or past the end a massless point so far away that it never meets a body.
  template <class Real>
  SPARSEC_PORTABLE Point<Real> point(In<Body> bodies, std::size_t i) const {
    constexpr auto far = static_cast<Real>(std::is_same_v<Real, float> ? 1e18 : 1e60);
    if (i >= bodies.size()) return {far, far, far, 0};
    return point<Real>(bodies[i]);
  }

  template <class Real>
  SPARSEC_PORTABLE Point<Real> point(const Body& stored) const {
    const Body body = stored;  // one wide load
    const Vec3 at = per_length * (body.position - origin);
    return {static_cast<Real>(at.x), static_cast<Real>(at.y), static_cast<Real>(at.z),
            static_cast<Real>(per_mass * body.mass)};
  }

  template <class Real>
  SPARSEC_PORTABLE Field field(const Pull<Real>& pull, const ForceLaw& law) const {
    const double scale = law.gravitational_constant / per_mass * per_length;
    return {scale * per_length * Vec3{pull.x, pull.y, pull.z}, -scale * pull.depth};
  }
};

/// Double precision has the range and the digits for any units.
SPARSEC_PORTABLE Frame identity_frame() { return {{0, 0, 0}, 1, 1}; }

constexpr int frame_samples = 15;

/// The value that has `rank` smaller ones before it when sorted.
SPARSEC_PORTABLE double nth_smallest(const double (&values)[frame_samples], int rank) {
  double result = -HUGE_VAL;
  for (const double candidate : values) {
    int smaller = 0;
    for (const double value : values) smaller += value < candidate ? 1 : 0;
    if (smaller <= rank && candidate > result) result = candidate;
  }
  return result;
}

/// A frame for single precision, centred on the bulk of the bodies. It goes by medians of a sample,
/// which an escaper cannot move. The units are powers of two, so that scaling rounds nothing.
SPARSEC_PORTABLE Frame fitted_frame(In<Body> a, In<Body> b, const PairSettings& settings) {
  double x[frame_samples];
  double y[frame_samples];
  double z[frame_samples];
  for (int k = 0; k < frame_samples; ++k) {
    const In<Body> bodies = k % 2 == 0 ? a : b;
    const Vec3 position = bodies[bodies.size() * k / frame_samples].position;
    x[k] = position.x;
    y[k] = position.y;
    z[k] = position.z;
  }
  constexpr int middle = frame_samples / 2;
  const Vec3 origin{nth_smallest(x, middle), nth_smallest(y, middle), nth_smallest(z, middle)};

  double distances[frame_samples];
  for (int k = 0; k < frame_samples; ++k) {
    distances[k] =
        std::abs(x[k] - origin.x) + std::abs(y[k] - origin.y) + std::abs(z[k] - origin.z);
  }
  double size = nth_smallest(distances, middle);
  if (size == 0) size = nth_smallest(distances, frame_samples - 1);
  size = std::fmax(size, settings.law.softening);

  // With the size at 2^-8, a float holds 1/r^3 from 1e-10 to 1e14 sizes.
  const auto inverse_power_of_two = [](double value) {
    return value > 0 && value < HUGE_VAL ? std::ldexp(1.0, -std::ilogb(value)) : 1.0;
  };
  return {origin, 0x1p-8 * inverse_power_of_two(size), inverse_power_of_two(settings.mass_unit)};
}

}  // namespace sparsec::kernels
