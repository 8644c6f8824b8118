#pragma once

#include <cmath>

#include "core/portable.hpp"

namespace sparsec {

struct Vec3 {
  double x;
  double y;
  double z;

  friend bool operator==(const Vec3&, const Vec3&) = default;
};

SPARSEC_PORTABLE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
SPARSEC_PORTABLE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
SPARSEC_PORTABLE Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
SPARSEC_PORTABLE Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }

SPARSEC_PORTABLE double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
SPARSEC_PORTABLE double norm(Vec3 a) { return std::sqrt(dot(a, a)); }

SPARSEC_PORTABLE Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

SPARSEC_PORTABLE bool is_finite(Vec3 a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

}  // namespace sparsec
