#include "sparse/preconditioners/point_block_jacobi.hpp"

#include <algorithm>
#include <limits>

#include "kernels/preconditioners/block_diagonal.hpp"

namespace sparsec {
namespace {

/// A small block B beside the identity, which Gauss-Jordan elimination turns into the identity
/// beside the inverse.
template <class T>
class BlockInversion {
 public:
  using Wide = WideOf<T>;

  void load(const MatrixRows<T>& matrix, std::size_t top, std::size_t side) {
    side_ = side;
    numbers_.assign(2 * side * side, Wide{});
    sizes_.assign(side, 0);
    for (std::size_t i = 0; i < side; ++i) {
      row(i)[side + i] = 1;
      for (const std::size_t entry : matrix.entries_of(top + i)) {
        const std::size_t j = matrix.columns[entry] - matrix.global_row(top);
        if (j >= side) continue;
        row(i)[j] = matrix.values[entry];
        sizes_[j] = std::max(sizes_[j], magnitude(row(i)[j]));
      }
    }
  }

  /// False if B is singular.
  bool invert() {
    for (std::size_t j = 0; j < side_; ++j) {
      std::size_t best = j;
      for (std::size_t i = j + 1; i < side_; ++i) {
        if (magnitude(row(i)[j]) > magnitude(row(best)[j])) best = i;
      }
      if (best != j) std::ranges::swap_ranges(row(j), row(best));
      if (!eliminate(j)) return false;
    }
    return true;
  }

  /// The inverse of B or of -B, if that is positive definite.
  bool invert_definite() {
    const double sign = std::copysign(1.0, real_part(row(0)[0]));
    for (std::size_t j = 0; j < side_; ++j) {
      if (sign * real_part(row(j)[j]) <= 0 || !eliminate(j)) return false;
    }
    for (Wide& number : numbers_) number *= sign;
    return true;
  }

  T inverse(std::size_t i, std::size_t j) { return static_cast<T>(row(i)[side_ + j]); }

 private:
  std::span<Wide> row(std::size_t i) {
    return std::span(numbers_).subspan(2 * side_ * i, 2 * side_);
  }

  bool eliminate(std::size_t j) {
    if (magnitude(row(j)[j]) <= 8 * std::numeric_limits<double>::epsilon() * sizes_[j])
      return false;
    const Wide inverse_pivot = Wide{1} / row(j)[j];
    for (Wide& number : row(j)) number *= inverse_pivot;
    for (std::size_t i = 0; i < side_; ++i) {
      const Wide factor = i == j ? Wide{} : row(i)[j];
      for (std::size_t k = j; k < 2 * side_; ++k) row(i)[k] -= factor * row(j)[k];
    }
    return true;
  }

  std::size_t side_ = 0;
  std::vector<Wide> numbers_;
  std::vector<double> sizes_;  ///< each column's largest entry
};

}  // namespace

template <class T>
PointBlockJacobi<T>::PointBlockJacobi(const PreconditionerInputs<T>& inputs)
    : queue_(&inputs.queue), inverses_(inputs.matrix.size(), inputs.block_size) {
  const std::size_t rows = inputs.matrix.size();
  const kernels::VectorsOut<T> inverses{queue_->on_host(write(inverses_.buffer())),
                                        inverses_.shape()};
  constexpr GlobalIndex none = std::numeric_limits<GlobalIndex>::max();
  GlobalIndex failed = none;
#pragma omp parallel reduction(min : failed) if (rows > 5000)
  {
    BlockInversion<T> block;
#pragma omp for schedule(static)
    for (std::size_t top = 0; top < rows; top += inputs.block_size) {
      const std::size_t side = std::min<std::size_t>(inputs.block_size, rows - top);
      block.load(inputs.matrix, top, side);
      if (!(inputs.definite ? block.invert_definite() : block.invert())) {
        failed = std::min(failed, inputs.order.input_row(top));
      }
      for (std::size_t k = 0; k < side * side; ++k)
        inverses[k % side][top + k / side] = block.inverse(k / side, k % side);
    }
  }
  failed = inputs.comm.min(failed);
  if (failed == none) return;
  throw input_error(
      "point-block-jacobi inverts blocks of {} rows, and the one that starts in row {} is {}; try "
      "another matrix.block_size, or {}solver.preconditioner = \"ilu0\"",
      inputs.block_size, failed + 1, inputs.definite ? "not definite" : "singular",
      inputs.definite ? "solver.method = \"gmres\", or " : "");
}

template <class T>
void PointBlockJacobi<T>::apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) {
  queue_->submit(kernels::BlockDiagonalProduct<T>{}, read(halts), read(inverses_), read(r),
                 write(z));
}

#define SPARSEC_INSTANTIATE(T) template class PointBlockJacobi<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
