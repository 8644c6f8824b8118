#include "sparse/matrix_facts.hpp"

#include <cmath>

#include "core/random.hpp"
#include "core/scalar.hpp"

namespace sparsec {
namespace {

/// A random number of variance 1 for each pair of indices, whose sign changes with their order. In
/// a sum of entries weighted with these, the symmetric part cancels, so no transpose is needed.
double skew_weight(GlobalIndex row, GlobalIndex column) {
  RandomStream random(std::min(row, column), std::max(row, column));
  const double weight = std::sqrt(12.0) * (random.uniform() - 0.5);
  return row < column ? weight : -weight;
}

}  // namespace

template <class T>
MatrixFacts examine(const Communicator& comm, const MatrixRows<T>& matrix) {
  double skew_sum = 0;
  double squares = 0;
  bool below = false;
  bool above = false;
  std::optional<GlobalIndex> zero_diagonal;
  for (std::size_t local = 0; local < matrix.size(); ++local) {
    const GlobalIndex row = matrix.global_row(local);
    bool has_diagonal = false;
    for (const std::size_t entry : matrix.entries_of(local)) {
      const GlobalIndex column = matrix.columns[entry];
      const T value = matrix.values[entry];
      if (value == T{}) continue;
      if (column == row) {
        has_diagonal = true;
        continue;
      }
      (column < row ? below : above) = true;
      skew_sum += skew_weight(row, column) * value;
      squares += squared_magnitude(value);
    }
    if (!has_diagonal && !zero_diagonal) zero_diagonal = row;
  }

  skew_sum = comm.sum(skew_sum);
  squares = comm.sum(squares);
  below = comm.any(below);
  above = comm.any(above);
  return {.rows = matrix.partition.total(),
          .nonzeros = comm.sum(static_cast<GlobalIndex>(matrix.values.size())),
          .asymmetry = squares > 0 ? std::abs(skew_sum) * std::sqrt(2 / squares) : 0,
          .triangular = below != above,
          .zero_diagonal = comm.first(zero_diagonal)};
}

template MatrixFacts examine(const Communicator&, const MatrixRows<float>&);
template MatrixFacts examine(const Communicator&, const MatrixRows<double>&);

}  // namespace sparsec
