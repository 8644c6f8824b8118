#pragma once

#include <cmath>
#include <vector>

#include "sparse/krylov/vector_archive.hpp"
#include "sparse/matrix.hpp"
#include "sparse/scaling.hpp"
#include "sparse/solver/options.hpp"

namespace sparsec {

/// |b - A x| / |b| of the user's system: as it is, and with each row divided by its largest entry.
struct Residuals {
  double plain = HUGE_VAL;
  double scaled = HUGE_VAL;
  /// The larger of those that count, raised by what rounding may hide if that could matter.
  double score = HUGE_VAL;
};

/// Judges a solver's iterates by their recomputed residuals, and keeps the best one for each
/// right-hand side.
///
/// The solver works on the equilibrated matrix, with each right-hand side brought near 1 by a power
/// of two. `from_user` and `to_user` convert solutions.
template <class T>
class Referee {
 public:
  /// `rows` are those of the matrix, and must outlive this.
  Referee(const Communicator& comm, Queue& queue, Matrix<T>& matrix, const MatrixRows<T>& rows,
          Scaling scaling, DenseRows<T> rhs, Tolerance tolerance);

  Vectors<T> from_user(DenseRows<T> x) const;
  DenseRows<T> to_user(const Vectors<T>& x) const;

  /// Takes other right-hand sides, in the user's units, and forgets all iterates. Sets x to the
  /// multiple of the guess that leaves the least residual, so no guess is worse than none.
  ///
  /// From here on no vector goes to the host, so close cases are decided by their margin alone.
  void pose(const Vectors<T>& rhs, const Vectors<T>& guess, Vectors<T>& x);

  /// The best iterates in the user's units, after `pose`.
  void copy_solution(Vectors<T>& x) const;

  const Scaling& scaling() const { return scaling_; }

  /// Sets r = b - A x.
  std::vector<Residuals> judge(const Vectors<T>& x, Vectors<T>& r);

  /// The score to reach.
  double target(std::size_t k) const { return sides_[k].target; }
  bool satisfied(std::size_t k) const { return best_[k].score <= target(k); }

  const Vectors<T>& best_x() const { return best_x_; }
  const Residuals& best(std::size_t k) const { return best_[k]; }
  /// Of the best iterates, the worst of each kind.
  Residuals worst() const;

  /// Whether the rounding of A x alone would explain the best iterate's score.
  bool is_at_rounding_level(std::size_t k);

  /// The best iterates in the user's units. Throws if T cannot hold them there.
  DenseRows<T> solution();

  /// A restored best iterate is judged anew unless `same_terms`.
  void fields(const VectorArchive<T>& saved, bool same_terms);

 private:
  struct RightHandSide {
    double unit;
    bool is_zero;
    double plain_norm;
    double scaled_norm;
    double target;
  };

  /// The host's residuals, and the errors of those that were first computed.
  struct Recount {
    std::vector<Residuals> plain;
    std::vector<Residuals> precise;
    std::vector<Residuals> errors;
  };

  /// These two set the sides from the size of each scaled right-hand side, and then from b_.
  void choose_units(std::span<const double> sizes);
  void set_targets();
  void rescale(const std::vector<WideOf<T>>& factors, const Buffer<double>& weights,
               const Vectors<T>& x, Vectors<T>& y) const;
  void fit_to_rhs(Vectors<T>& x);
  void form_residual(const Vectors<T>& x, Vectors<T>& r);
  std::vector<Residuals> measure(const Vectors<T>& r) const;
  std::vector<Residuals> rounding_noise(const Vectors<T>& x, const Vectors<T>& r);
  Recount count_again(const Vectors<T>& x, const Vectors<T>& r);
  void add_margins(const Vectors<T>& x, const Vectors<T>& r, std::span<Residuals> all);

  const Communicator* comm_;
  Queue* queue_;
  Matrix<T>* matrix_;
  const MatrixRows<T>* rows_;
  Scaling scaling_;
  Tolerance tolerance_;
  double noise_factor_;
  std::vector<RightHandSide> sides_;
  Vectors<T> b_;
  Buffer<double> plain_weights_;  ///< these turn the solver's residual into the user's two
  Buffer<double> scaled_weights_;
  bool is_posed_ = false;
  Buffer<double> row_factors_;  ///< these three are the scaling for tasks, from the first `pose` on
  Buffer<double> column_factors_;
  Buffer<double> inverse_column_factors_;
  Vectors<T> best_x_;
  std::vector<Residuals> best_;
};

}  // namespace sparsec
