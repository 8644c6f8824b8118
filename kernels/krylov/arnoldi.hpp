// The small dense part of GMRES: the projected problem of one right-hand side.
#pragma once

#include "kernels/krylov/progress.hpp"

namespace sparsec::kernels {

/// Basis vectors that one pass takes together. The vector that they meet is read once per tile.
constexpr std::size_t basis_tile = 8;

/// The products of a tile of basis vectors with w, and with the newest basis vector.
template <class Wide>
struct TileProducts {
  struct Pair {
    Wide with_w;
    Wide with_newest;
  };
  Pair of[basis_tile];

  friend SPARSEC_PORTABLE TileProducts operator+(TileProducts a, const TileProducts& b) {
    for (std::size_t i = 0; i < basis_tile; ++i) {
      a.of[i] = {a.of[i].with_w + b.of[i].with_w, a.of[i].with_newest + b.of[i].with_newest};
    }
    return a;
  }
};

/// Steps count from 0, and a cycle has m of them. Matrices are kept by columns.
template <class Wide>
struct Arnoldi {
  std::size_t m;
  Wide* gram;     ///< V^H V, above the diagonal and on it
  Wide* factor;   ///< the Hessenberg matrix, made triangular by the rotations
  Wide* cosines;  ///< a rotation is [conj(c) s; -s c], with s real
  Wide* sines;
  Wide* y;
  Wide* g;  ///< the rotated right-hand side, with m + 1 elements

  static constexpr std::size_t size(std::size_t m) { return 2 * m * m + 4 * m + 1; }

  SPARSEC_PORTABLE Arnoldi(Wide* data, std::size_t steps)
      : m(steps),
        gram(data),
        factor(gram + m * m),
        cosines(factor + m * m),
        sines(cosines + m),
        y(sines + m),
        g(y + m) {}

  /// Element i of the Hessenberg column of step j. With c = V^H w, it is c + (I - V^H V) c: what a
  /// second Gram-Schmidt pass would give, without reading the basis again.
  SPARSEC_PORTABLE void project(std::size_t i, std::size_t j,
                                const TileProducts<Wide>* tiles) const {
    const auto products = [&](std::size_t l) { return tiles[l / basis_tile].of[l % basis_tile]; };
    const auto upper = [&](std::size_t row, std::size_t column) {
      return column == j ? products(row).with_newest : gram[column * m + row];
    };
    Wide h = 2.0 * products(i).with_w;
    for (std::size_t l = 0; l <= j; ++l)
      h -= (i <= l ? upper(i, l) : conjugate(upper(l, i))) * products(l).with_w;
    factor[j * m + i] = h;
    gram[j * m + i] = products(i).with_newest;
  }

  /// Makes column j triangular, given the element below its diagonal. False if it is singular.
  SPARSEC_PORTABLE bool rotate(std::size_t j, double below) const {
    Wide* const h = factor + j * m;
    Wide carried = h[0];
    for (std::size_t i = 0; i < j; ++i) {
      const Wide next = h[i + 1];
      h[i] = conjugate(cosines[i]) * carried + sines[i] * next;
      carried = cosines[i] * next - sines[i] * carried;
    }
    const double length = std::sqrt(squared_magnitude(carried) + below * below);
    if (length == 0) return false;
    h[j] = length;
    cosines[j] = carried / length;
    sines[j] = below / length;
    g[j + 1] = -sines[j] * g[j];
    g[j] = conjugate(cosines[j]) * g[j];
    return true;
  }

  /// The y that minimises the residual after so many steps.
  SPARSEC_PORTABLE void solve(std::size_t steps) const {
    for (std::size_t i = steps; i-- > 0;) {
      Wide sum = g[i];
      for (std::size_t j = i + 1; j < steps; ++j) sum -= factor[j * m + i] * y[j];
      y[i] = sum / real_part(factor[i * m + i]);
    }
  }
};

}  // namespace sparsec::kernels
