#pragma once

namespace sparsec {

/// What a user may set of algebraic multigrid.
struct AmgOptions {
  /// A coupling is strong if it is at least this part of the strongest in its row. From 0 to 1.
  /// Just above a quarter, which the corners of stretched bilinear elements reach.
  double strength = 0.27;
  /// Of the Chebyshev smoother, before and after each coarse correction. From 1 to 8.
  int degree = 2;
  /// Whether the cycle of a real system works in single precision, for as long as that converges.
  bool single = true;
};

}  // namespace sparsec
