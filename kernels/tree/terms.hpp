// The terms x^a y^b z^c of a Cartesian expansion, as types, so that loops over them unroll and
// every coefficient can live in a register. Terms are numbered by rising degree a + b + c.
#pragma once

#include "core/portable.hpp"

namespace sparsec::kernels {

SPARSEC_PORTABLE constexpr int terms_up_to(int degree) {
  return (degree + 1) * (degree + 2) * (degree + 3) / 6;
}

SPARSEC_PORTABLE constexpr int term_index(int a, int b, int c) {
  return terms_up_to(a + b + c - 1) + (b + c) * (b + c + 1) / 2 + c;
}

/// The first term of degree 2.
constexpr int quadrupole = terms_up_to(1);

/// Axis 0 is x.
SPARSEC_PORTABLE constexpr int term_power(int index, int axis) {
  int degree = 0;
  while (terms_up_to(degree) <= index) ++degree;
  int c = index - terms_up_to(degree - 1);
  int rest = 0;
  while (c > rest) c -= ++rest;
  if (axis == 0) return degree - rest;
  return axis == 1 ? rest - c : c;
}

/// The axis of the least power above zero, along which recurrences are shortest.
SPARSEC_PORTABLE constexpr int shortest_axis(int a, int b, int c) {
  if (a > 0 && (b == 0 || a <= b) && (c == 0 || a <= c)) return 0;
  return b > 0 && (c == 0 || b <= c) ? 1 : 2;
}

template <int Index>
struct Term {
  static constexpr int index = Index;
  static constexpr int a = term_power(Index, 0);
  static constexpr int b = term_power(Index, 1);
  static constexpr int c = term_power(Index, 2);
  static constexpr int degree = a + b + c;

  template <int Axis>
  static constexpr int power = term_power(Index, Axis);

  /// The term whose power along the axis is greater by `Steps`.
  template <int Axis, int Steps>
  static constexpr int moved = term_index(a + (Axis == 0 ? Steps : 0), b + (Axis == 1 ? Steps : 0),
                                          c + (Axis == 2 ? Steps : 0));

  template <int Other>
  static constexpr int times =
      term_index(a + Term<Other>::a, b + Term<Other>::b, c + Term<Other>::c);

  static constexpr int axis = shortest_axis(a, b, c);
};

}  // namespace sparsec::kernels
