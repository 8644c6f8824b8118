#pragma once

#include <limits>
#include <span>
#include <vector>

#include "io/archive.hpp"
#include "kernels/vector/residual.hpp"
#include "sparse/formats/csr_matrix.hpp"
#include "sparse/linear_system.hpp"

namespace sparsec {

struct Tolerance {
  double relative = 1e-8;
  double absolute = 0;
  /// Whether the scaled residual must meet it too. Without that, boundary rows that are set by a
  /// huge penalty dominate |b|, and one iteration seems to solve the system.
  bool both_norms = true;
};

/// |b - A x| / |b|: as it is, and with each row divided by its largest entry.
struct Residuals {
  double plain = std::numeric_limits<double>::infinity();
  double scaled = std::numeric_limits<double>::infinity();
};

/// Judges a solver's iterates by their recomputed residuals, and keeps the best.
///
/// A right-hand side whose squares would leave the range of a double is scaled by a power of two.
/// The solver works in those units; `initial_guess` and `solution` convert.
template <class T>
class Referee {
 public:
  Referee(const Communicator& comm, Queue& queue, CsrMatrix<T>& matrix,
          const LinearSystem<T>& system, Tolerance tolerance);

  Buffer<T> initial_guess(std::span<const T> values) const;

  /// Sets r = b - A x.
  Residuals judge(const Buffer<T>& x, Buffer<T>& r);

  /// The larger of the residuals that count.
  double score(Residuals residuals) const;
  /// The score to reach.
  double target() const { return target_; }
  bool satisfied() const { return score(best_residuals_) <= target_; }

  /// What a solver's own sums of squares are when they stand for these residuals.
  kernels::ResidualSquares squares_at(Residuals residuals) const;
  double plain_residual_at(double square) const;

  const Tolerance& tolerance() const { return tolerance_; }
  const Buffer<RealOf<T>>& row_weights() const { return row_weights_; }
  Residuals best_residuals() const { return best_residuals_; }
  std::vector<T> solution() const;

  void fields(Archive& archive);

 private:
  const Communicator* comm_;
  Queue* queue_;
  CsrMatrix<T>* matrix_;
  Tolerance tolerance_;
  RealOf<T> unit_ = 1;
  bool zero_rhs_ = false;
  double target_ = 0;
  Buffer<T> b_;
  Buffer<RealOf<T>> row_weights_;
  kernels::ResidualSquares b_squares_{};
  Buffer<kernels::ResidualSquares> squares_{1};
  Buffer<T> best_x_;
  Residuals best_residuals_;
};

}  // namespace sparsec
