#pragma once

#include "core/scalar.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

/// Two squared norms of a residual: as it is, and with each row divided by its largest entry.
struct ResidualSquares {
  double plain;
  double scaled;
};

SPARSEC_PORTABLE ResidualSquares operator+(ResidualSquares a, ResidualSquares b) {
  return {a.plain + b.plain, a.scaled + b.scaled};
}

template <class T>
SPARSEC_PORTABLE ResidualSquares squares_of(T residual, RealOf<T> row_weight) {
  return {squared_magnitude(residual), squared_magnitude(row_weight * residual)};
}

/// Turns r = A x into r = b - A x, and sums its squares.
template <class T>
struct FormResidual {
  static constexpr const char* name = "form residual";

  struct Views {
    In<T> b;
    In<RealOf<T>> row_weights;
    Out<T> r;
    Out<ResidualSquares> squares;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
