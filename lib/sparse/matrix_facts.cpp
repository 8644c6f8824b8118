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

struct Tally {
  double skew_sum = 0;
  double squares = 0;
  bool below = false;
  bool above = false;
  std::optional<GlobalIndex> zero_diagonal;

  friend Tally operator+(const Tally& a, const Tally& b) {
    return {a.skew_sum + b.skew_sum, a.squares + b.squares, a.below || b.below, a.above || b.above,
            a.zero_diagonal ? a.zero_diagonal : b.zero_diagonal};
  }
};

template <class T>
Tally tally_row(const MatrixRows<T>& matrix, std::size_t local_row) {
  const GlobalIndex row = matrix.global_row(local_row);
  Tally tally{.zero_diagonal = row};
  for (const std::size_t entry : matrix.entries_of(local_row)) {
    const GlobalIndex column = matrix.columns[entry];
    const T value = matrix.values[entry];
    if (value == T{}) continue;
    if (column == row) {
      tally.zero_diagonal.reset();
      continue;
    }
    (column < row ? tally.below : tally.above) = true;
    tally.skew_sum += skew_weight(row, column) * value;
    tally.squares += squared_magnitude(value);
  }
  return tally;
}

}  // namespace

template <class T>
MatrixFacts examine(const Communicator& comm, const MatrixRows<T>& matrix) {
  constexpr std::size_t run_length = 16384;
  std::vector<Tally> runs(divide_up(matrix.size(), run_length));
#pragma omp parallel for schedule(static) if (runs.size() > 1)
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const std::size_t end = std::min(matrix.size(), (run + 1) * run_length);
    Tally sum;
    for (std::size_t row = run * run_length; row < end; ++row) sum = sum + tally_row(matrix, row);
    runs[run] = sum;
  }
  const Tally all = comm.sum(std::accumulate(runs.begin(), runs.end(), Tally{}));
  return {.rows = matrix.partition.total(),
          .nonzeros = comm.sum(static_cast<GlobalIndex>(matrix.values.size())),
          .asymmetry = all.squares > 0 ? std::abs(all.skew_sum) * std::sqrt(2 / all.squares) : 0,
          .triangular = all.below != all.above,
          .zero_diagonal = all.zero_diagonal};
}

template MatrixFacts examine(const Communicator&, const MatrixRows<float>&);
template MatrixFacts examine(const Communicator&, const MatrixRows<double>&);

}  // namespace sparsec
