#include "sparse/matrix_facts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace sparsec {
namespace {

/// A random number of variance 1 for each pair of indices, in either order.
double pair_weight(GlobalIndex row, GlobalIndex column) {
  const std::uint64_t bits = RandomStream::bits_for(std::min(row, column), std::max(row, column));
  return std::numbers::sqrt3 * 0x1p-63 * static_cast<double>(static_cast<std::int64_t>(bits));
}

struct Tally {
  /// Of the entries times their pair's weight, with those below the diagonal conjugated and
  /// negated. The Hermitian part cancels in it, so no transpose is needed.
  Complex skew_sum = 0;
  double squares = 0;
  bool below = false;
  bool above = false;
  bool positive_diagonal = false;
  bool negative_diagonal = false;
  std::optional<GlobalIndex> zero_diagonal;
  double leakage = 0;
  double coupled_rows = 0;
  double coupled_signs = 0;  ///< of their diagonal entries

  friend Tally operator+(const Tally& a, const Tally& b) {
    return {a.skew_sum + b.skew_sum,
            a.squares + b.squares,
            a.below || b.below,
            a.above || b.above,
            a.positive_diagonal || b.positive_diagonal,
            a.negative_diagonal || b.negative_diagonal,
            a.zero_diagonal ? a.zero_diagonal : b.zero_diagonal,
            a.leakage + b.leakage,
            a.coupled_rows + b.coupled_rows,
            a.coupled_signs + b.coupled_signs};
  }
};

/// `factor` keeps the squares within range.
template <class T>
Tally tally_row(const MatrixRows<T>& matrix, std::size_t local_row, double factor) {
  const GlobalIndex row = matrix.global_row(local_row);
  Tally tally{.zero_diagonal = row};
  WideOf<T> diagonal{};
  WideOf<T> others{};
  for (const std::size_t entry : matrix.entries_of(local_row)) {
    const GlobalIndex column = matrix.columns[entry];
    if (matrix.values[entry] == T{}) continue;
    (column == row ? diagonal : others) += matrix.values[entry];
    Complex value = factor * matrix.values[entry];
    if (column == row) {
      tally.zero_diagonal.reset();
      (real_part(matrix.values[entry]) > 0 ? tally.positive_diagonal : tally.negative_diagonal) =
          true;
      value.re = 0;
    } else {
      (column < row ? tally.below : tally.above) = true;
    }
    tally.skew_sum += pair_weight(row, column) * (column < row ? -conjugate(value) : value);
    tally.squares += squared_magnitude(value);
  }
  if (!tally.zero_diagonal && magnitude(others) > 1e-3 * magnitude(diagonal)) {
    tally.leakage = magnitude(diagonal + others) / magnitude(diagonal);
    tally.coupled_rows = 1;
    tally.coupled_signs = tally.positive_diagonal ? 1 : -1;
  }
  return tally;
}

/// A power of two near the inverse of the largest entry off the diagonal.
template <class T>
double unit_factor(const Communicator& comm, const MatrixRows<T>& matrix) {
  double largest = 0;
#pragma omp parallel for reduction(max : largest) if (matrix.size() > 50000)
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      const T value = matrix.values[entry];
      const double real = matrix.columns[entry] == matrix.global_row(row) ? 0 : real_part(value);
      largest = std::max({largest, std::abs(real), std::abs(imaginary_part(value))});
    }
  }
  largest = comm.max(largest);
  return std::isnormal(largest) ? std::ldexp(1.0, -std::ilogb(largest)) : 1;
}

/// What the sampled rows would take as blocks of this side, over what they take as single entries.
template <class T>
double relative_bytes(const Communicator& comm, const MatrixRows<T>& matrix, GlobalIndex side) {
  constexpr GlobalIndex samples = 1000;
  const GlobalIndex first = divide_up(matrix.first_row, side);
  const GlobalIndex end = matrix.global_row(matrix.size()) / side;
  double blocks = 0;
  double entries = 0;
  for (GlobalIndex block_row = first; block_row < end; block_row += (end - first) / samples | 1) {
    const std::size_t top = block_row * side - matrix.first_row;
    std::vector<GlobalIndex> columns(matrix.columns.begin() + matrix.row_starts[top],
                                     matrix.columns.begin() + matrix.row_starts[top + side]);
    entries += columns.size();
    for (GlobalIndex& column : columns) column /= side;
    std::ranges::sort(columns);
    blocks += std::ranges::unique(columns).begin() - columns.begin();
  }
  return comm.sum(blocks) * (side * side * sizeof(T) + sizeof(LocalIndex)) /
         (comm.sum(entries) * (sizeof(T) + sizeof(LocalIndex)));
}

}  // namespace

template <class T>
MatrixFacts examine(const Communicator& comm, const MatrixRows<T>& matrix) {
  constexpr std::size_t run_length = 16384;
  const double factor = unit_factor(comm, matrix);
  std::vector<Tally> runs(divide_up(matrix.size(), run_length));
#pragma omp parallel for schedule(static) if (runs.size() > 1)
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const std::size_t end = std::min(matrix.size(), (run + 1) * run_length);
    Tally sum;
    for (std::size_t row = run * run_length; row < end; ++row)
      sum = sum + tally_row(matrix, row, factor);
    runs[run] = sum;
  }
  const Tally all = comm.sum(std::accumulate(runs.begin(), runs.end(), Tally{}));
  return {.rows = matrix.partition.total(),
          .nonzeros = comm.sum(static_cast<GlobalIndex>(matrix.values.size())),
          .asymmetry = all.squares > 0 ? magnitude(all.skew_sum) * std::sqrt(2 / all.squares) : 0,
          .triangular = all.below != all.above,
          .zero_diagonal = all.zero_diagonal,
          .mixed_diagonal = all.positive_diagonal && all.negative_diagonal,
          .mixed_interior = std::abs(all.coupled_signs) != all.coupled_rows,
          .leakage = all.coupled_rows > 0 ? all.leakage / all.coupled_rows : 1};
}

template <class T>
int find_block_size(const Communicator& comm, const MatrixRows<T>& matrix) {
  int best = 1;
  double least = 1;
  for (int side = 2; side <= 6; ++side) {
    const double bytes = relative_bytes(comm, matrix, side);
    if (bytes < least) {
      least = bytes;
      best = side;
    }
  }
  return best;
}

#define SPARSEC_INSTANTIATE(T)                                             \
  template MatrixFacts examine(const Communicator&, const MatrixRows<T>&); \
  template int find_block_size(const Communicator&, const MatrixRows<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
