#include "sparse/scaling.hpp"

#include <cmath>

#include "sparse/column_numbers.hpp"

namespace sparsec {
namespace {

/// Krylov methods take a smaller spread in their stride. Far from 1, squares leave a float's range.
bool is_badly_scaled(const Communicator& comm, std::span<const double> maxima) {
  double least = HUGE_VAL;
  double greatest = 0;
  for (const double size : maxima) {
    if (size > 0) least = std::min(least, size);
    greatest = std::max(greatest, size);
  }
  least = comm.min(least);
  greatest = comm.max(greatest);
  return greatest > 1e4 * least || greatest > 1e12 || least < 1e-12;
}

/// A power of two near size^(-1 / root).
double inverse_root(double size, int root) {
  return std::isnormal(size) ? std::ldexp(1.0, -std::ilogb(size) / root) : 1;
}

template <class T, class ColumnFactor>
std::vector<double> row_maxima_of(const MatrixRows<T>& matrix, const ColumnFactor& factor) {
  std::vector<double> maxima(matrix.size());
  for_each_row(matrix.size(), [&](std::size_t row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      maxima[row] =
          std::max(maxima[row], magnitude(matrix.values[entry]) * factor(matrix.columns[entry]));
    }
  });
  return maxima;
}

/// Ruiz (2001): each pass halves the logarithm of every row's distance from 1.
template <class T>
void scale_both_sides(const Communicator& comm, const MatrixRows<T>& matrix,
                      ColumnNumbers<double>& columns, Scaling& scaling) {
  constexpr int most_passes = 12;
  std::vector<double> maxima = scaling.row_maxima;
  scaling.rows.assign(matrix.size(), 1);
  for (int pass = 0; pass < most_passes; ++pass) {
    bool changed = false;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      const double factor = inverse_root(scaling.rows[row] * maxima[row], 2);
      scaling.rows[row] *= factor;
      changed = changed || factor != 1;
    }
    if (!comm.any(changed)) break;
    columns.spread(scaling.rows);
    maxima = row_maxima_of(matrix, [&](GlobalIndex column) { return columns[column]; });
  }
  scaling.columns = scaling.rows;
}

/// Rows go first, so that the solver's residual is close to the scaled one by which it is judged.
/// Returns the columns' maxima in between.
template <class T>
std::vector<double> scale_rows_then_columns(const MatrixRows<T>& matrix,
                                            ColumnNumbers<double>& columns, Scaling& scaling) {
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    scaling.rows.push_back(inverse_root(scaling.row_maxima[row], 1));
    for (const std::size_t entry : matrix.entries_of(row)) {
      double& largest = columns[matrix.columns[entry]];
      largest = std::max(largest, scaling.rows[row] * magnitude(matrix.values[entry]));
    }
  }
  std::vector<double> column_maxima = columns.maxima();
  for (const double largest : column_maxima) scaling.columns.push_back(inverse_root(largest, 1));
  return column_maxima;
}

template <class T>
void apply_factors(const Scaling& scaling, ColumnNumbers<double>& columns, MatrixRows<T>& matrix) {
  columns.spread(scaling.columns);
  for_each_row(matrix.size(), [&](std::size_t row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      matrix.values[entry] =
          static_cast<T>(scaling.rows[row] * matrix.values[entry] * columns[matrix.columns[entry]]);
    }
  });
}

}  // namespace

template <class T>
Scaling equilibrate(const Communicator& comm, MatrixRows<T>& matrix, ScalingKind kind) {
  Scaling scaling{.row_maxima = row_maxima_of(matrix, [](GlobalIndex /*column*/) { return 1.0; })};
  bool is_needed = kind != ScalingKind::none && is_badly_scaled(comm, scaling.row_maxima);
  if (is_needed || kind == ScalingKind::general) {
    ColumnNumbers<double> columns(comm, matrix);
    if (kind == ScalingKind::symmetric) {
      scale_both_sides(comm, matrix, columns, scaling);
    } else {
      is_needed =
          is_badly_scaled(comm, scale_rows_then_columns(matrix, columns, scaling)) || is_needed;
    }
    if (is_needed) apply_factors(scaling, columns, matrix);
  }
  std::ranges::replace(scaling.row_maxima, 0.0, 1.0);
  if (!is_needed) return {.row_maxima = std::move(scaling.row_maxima)};
  return scaling;
}

template <class T>
Scaling scale_like(const Communicator& comm, MatrixRows<T>& matrix, Scaling other) {
  other.row_maxima = equilibrate(comm, matrix, ScalingKind::none).row_maxima;
  if (comm.any(!other.rows.empty())) {
    ColumnNumbers<double> columns(comm, matrix);
    apply_factors(other, columns, matrix);
  }
  return other;
}

#define SPARSEC_INSTANTIATE(T)                                               \
  template Scaling scale_like(const Communicator&, MatrixRows<T>&, Scaling); \
  template Scaling equilibrate(const Communicator&, MatrixRows<T>&, ScalingKind);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
