#include "sparse/krylov/referee.hpp"

#include <algorithm>
#include <cmath>

#include "comm/reduce.hpp"

namespace sparsec {
namespace {

template <class T>
RealOf<T> largest_magnitude(std::span<const T> values) {
  RealOf<T> largest = 0;
  for (const T value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

template <class T>
std::vector<RealOf<T>> row_weights_of(const MatrixRows<T>& matrix) {
  std::vector<RealOf<T>> weights(matrix.size());
  for_each_row(matrix.size(), [&](std::size_t row) {
    const auto largest = largest_magnitude(
        std::span(matrix.values).subspan(matrix.row_starts[row], matrix.entries_of(row).size()));
    weights[row] = std::isnormal(largest) ? 1 / largest : 1;
  });
  return weights;
}

template <class T>
std::vector<T> times(RealOf<T> factor, std::span<const T> values) {
  std::vector<T> scaled(values.begin(), values.end());
  for (T& value : scaled) value *= factor;
  return scaled;
}

}  // namespace

template <class T>
Referee<T>::Referee(const Communicator& comm, Queue& queue, CsrMatrix<T>& matrix,
                    const LinearSystem<T>& system, Tolerance tolerance)
    : comm_(&comm),
      queue_(&queue),
      matrix_(&matrix),
      tolerance_(tolerance),
      best_x_(system.rhs.values.size()) {
  const double largest = comm.max(largest_magnitude<T>(system.rhs.values));
  zero_rhs_ = largest == 0;
  if (std::isnormal(largest) && (largest < 1e-50 || largest > 1e100)) {
    unit_ = static_cast<RealOf<T>>(std::ldexp(1.0, std::ilogb(largest)));
  }
  const std::vector<T> b = times<T>(1 / unit_, system.rhs.values);
  const auto weights = row_weights_of(system.matrix);
  for (std::size_t i = 0; i < b.size(); ++i) {
    b_squares_ = b_squares_ + kernels::squares_of(b[i], weights[i]);
  }
  b_squares_ = zero_rhs_ ? kernels::ResidualSquares{1, 1} : comm.sum(b_squares_);
  if (!std::isnormal(b_squares_.plain) || !std::isnormal(b_squares_.scaled)) {
    throw input_error("the entries of A and b differ too much in size to take norms; rescale them");
  }
  target_ = std::max(tolerance.relative, tolerance.absolute / unit_ / std::sqrt(b_squares_.plain));

  queue.assign(b_, b);
  queue.assign(row_weights_, weights);
  queue.submit(kernels::Clear<T>{}, write(best_x_));
}

template <class T>
Buffer<T> Referee<T>::initial_guess(std::span<const T> values) const {
  // With b = 0 no residual is small relative to b, except that of the exact solution.
  Buffer<T> x;
  queue_->assign(x, zero_rhs_ ? std::vector<T>(values.size()) : times(1 / unit_, values));
  return x;
}

template <class T>
Residuals Referee<T>::judge(const Buffer<T>& x, Buffer<T>& r) {
  matrix_->multiply(x, r);
  queue_->submit(kernels::FormResidual<T>{}, read(b_), read(row_weights_), read_write(r),
                 write(squares_));
  sum_over_ranks(*comm_, *queue_, squares_);
  const kernels::ResidualSquares squares = queue_->fetch(squares_)[0];
  const Residuals residuals{plain_residual_at(squares.plain),
                            std::sqrt(squares.scaled / b_squares_.scaled)};
  if (score(residuals) < score(best_residuals_)) {
    best_residuals_ = residuals;
    queue_->submit(kernels::Copy<T>{}, read(x), write(best_x_));
  }
  return residuals;
}

template <class T>
double Referee<T>::score(Residuals residuals) const {
  if (std::isnan(residuals.plain + residuals.scaled)) return HUGE_VAL;
  return tolerance_.both_norms ? std::max(residuals.plain, residuals.scaled) : residuals.plain;
}

template <class T>
kernels::ResidualSquares Referee<T>::squares_at(Residuals residuals) const {
  return {
      residuals.plain * residuals.plain * b_squares_.plain,
      tolerance_.both_norms ? residuals.scaled * residuals.scaled * b_squares_.scaled : HUGE_VAL};
}

template <class T>
double Referee<T>::plain_residual_at(double square) const {
  return std::sqrt(square / b_squares_.plain);
}

template <class T>
std::vector<T> Referee<T>::solution() const {
  return times(unit_, queue_->fetch(best_x_));
}

template <class T>
void Referee<T>::fields(Archive& archive) {
  archive.rows<RealOf<T>>("best_x", best_x_);
  archive.value("best_residual", best_residuals_.plain);
  archive.value("best_scaled_residual", best_residuals_.scaled);
}

template class Referee<float>;
template class Referee<double>;

}  // namespace sparsec
