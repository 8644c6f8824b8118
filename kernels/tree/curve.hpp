// Places along a Hilbert curve, to any depth.
//
// The grid's cells are powers of two, so a cell's coordinates come straight from the position's own
// binary digits. Finer ones can be read off without loss, however large the box is.
//
// The origin lies a third of the way through a cell on every level. A cusp on a corner, or a disk
// on a wall, would sit where every expansion is at its worst, and cost half as much again.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/vec3.hpp"

namespace sparsec::kernels {

/// Halvings of the box that one key holds. Three bits are left for a class of softening.
constexpr int key_levels = 20;

/// Puts two zeros after each of the low 21 bits.
SPARSEC_PORTABLE std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32U) & 0x001f00000000ffffU;
  bits = (bits | bits << 16U) & 0x001f0000ff0000ffU;
  bits = (bits | bits << 8U) & 0x100f00f00f00f00fU;
  bits = (bits | bits << 4U) & 0x10c30c30c30c30c3U;
  return (bits | bits << 2U) & 0x1249249249249249U;
}

/// Turns the lower bits into the frame that the curve has within each level's cell. It recurses at
/// compile time, so that a loop over particles holds no inner loop and can be vectorised.
template <unsigned Level>
[[gnu::always_inline]] SPARSEC_PORTABLE void follow_turns(std::uint32_t& x, std::uint32_t& y,
                                                          std::uint32_t& z) {
  constexpr std::uint32_t below = (1U << Level) - 1;
  const auto turn = [&](std::uint32_t& axis) {
    const std::uint32_t mirror = 0U - (axis >> Level & 1U);
    const std::uint32_t swap = (x ^ axis) & below & ~mirror;
    x ^= (below & mirror) | swap;
    axis ^= swap;
  };
  turn(x);
  turn(y);
  turn(z);
  if constexpr (Level > 1) follow_turns<Level - 1>(x, y, z);
}

/// By the method of Skilling (2004). The keys that share any number of leading bits fill a box.
[[gnu::always_inline]] SPARSEC_PORTABLE std::uint64_t hilbert_key(std::uint32_t x, std::uint32_t y,
                                                                  std::uint32_t z) {
  follow_turns<key_levels - 1>(x, y, z);
  std::uint64_t key = spread_bits(x) << 2U | spread_bits(y) << 1U | spread_bits(z);
  for (unsigned step = 0; step < 6; ++step) key ^= key >> (1U << step);  // undoes the Gray code
  return key;
}

/// Three keys' worth of levels, which is more than a double has digits.
using DeepKey = std::array<std::uint64_t, 3>;

/// A cube of 2^key_levels cells a side, each 2^-exponent long.
struct Grid {
  Vec3 corner;  ///< in cells
  int exponent;
  double per_cell;  ///< 2^exponent

  /// A grid that holds the box. It stays the same under most small changes of the box.
  static Grid around(Vec3 low, Vec3 high) {
    const auto greatest = [](Vec3 v) {
      return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
    };
    const double reach = std::max({greatest(low), greatest(high), 0x1p-900});
    const double half_width = std::max(greatest(0.5 * high - 0.5 * low), 0x1p-30 * reach);
    const int exponent = key_levels - 3 - std::ilogb(0.75 * half_width);
    constexpr double quarter = 1U << (key_levels - 2U);
    const auto corner = [&](double x) {
      return quarter * std::floor(std::floor(std::ldexp(x, exponent)) / quarter) -
             std::floor(quarter / 3);
    };
    return {{corner(low.x), corner(low.y), corner(low.z)}, exponent, std::ldexp(1.0, exponent)};
  }

  double width() const { return std::ldexp(1.0, key_levels - exponent); }

  [[gnu::always_inline]] SPARSEC_PORTABLE std::uint64_t key(Vec3 position) const {
    const auto cell = [&](double x, double first) {
      return static_cast<std::int32_t>(per_cell * x - first + 1.0 / 3);
    };
    return hilbert_key(cell(position.x, corner.x), cell(position.y, corner.y),
                       cell(position.z, corner.z));
  }

  /// The place within the cell that `depth` halvings of the cube lead to; depth >= key_levels.
  SPARSEC_PORTABLE std::uint64_t key_below(int depth, Vec3 position) const {
    constexpr double side = 1U << static_cast<unsigned>(key_levels);
    const double origin = depth % 2 == 0 ? side / 3 : 2 * side / 3;
    const auto cell = [&](double x) {
      const double whole = std::floor(std::ldexp(x, exponent + depth) + origin);
      const double digits = whole - side * std::floor(whole / side);
      return std::isfinite(whole) ? static_cast<std::uint32_t>(digits) : 0;
    };
    return hilbert_key(cell(position.x), cell(position.y), cell(position.z));
  }

  SPARSEC_PORTABLE DeepKey deep_key(Vec3 position) const {
    return {key(position), key_below(key_levels, position), key_below(2 * key_levels, position)};
  }

  friend bool operator==(const Grid&, const Grid&) = default;
};

}  // namespace sparsec::kernels
