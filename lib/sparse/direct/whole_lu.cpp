#include "sparse/direct/whole_lu.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace sparsec {

namespace {

/// With more weak diagonal entries than this leaves, row exchanges would spoil a symmetric order.
constexpr double least_strong_diagonal = 0.9;

/// Next to entries near 1: far above rounding, and far below the singular values that matter.
constexpr double perturbation = 1e-12;

/// Refinement cannot be trusted to mend factors whose backward error is above this.
constexpr double worst_backward_error = 1e-9;

double times_power_of_two(double value, int power) { return std::ldexp(value, power); }
Complex times_power_of_two(Complex value, int power) {
  return {std::ldexp(value.re, power), std::ldexp(value.im, power)};
}

/// Between 1 and 2, in no pattern that a matrix is likely to share.
double irregular(int i) { return 1 + std::fmod(i * std::numbers::phi, 1.0); }

template <class T>
Equilibration scale(WholeMatrix<T>& matrix) {
  std::vector<double> sizes(matrix.values.size());
  std::ranges::transform(matrix.values, sizes.begin(), [](T a) { return std::log2(magnitude(a)); });
  Equilibration scales = equilibrate(matrix.pattern, sizes);
  auto value = matrix.values.begin();
  for (int row = 0; row < matrix.pattern.size(); ++row) {
    for (const int column : matrix.pattern.row(row)) {
      *value = times_power_of_two(*value, scales.rows[row] + scales.columns[column]);
      ++value;
    }
  }
  return scales;
}

/// The column in which to perturb each row: its own, but a row of zeros takes a column of zeros,
/// since its own unknown may be one that the other rows need.
template <class T>
std::vector<int> columns_to_perturb(const WholeMatrix<T>& matrix) {
  const int size = matrix.pattern.size();
  std::vector<bool> row_used(size);
  std::vector<bool> column_used(size);
  auto value = matrix.values.begin();
  for (int row = 0; row < size; ++row) {
    for (const int column : matrix.pattern.row(row)) {
      if (magnitude(*value++) > 0) row_used[row] = column_used[column] = true;
    }
  }
  std::vector<int> columns(size);
  std::iota(columns.begin(), columns.end(), 0);
  int spare = 0;
  for (int row = 0; row < size; ++row) {
    if (row_used[row] || !column_used[row]) continue;
    while (spare < size && (column_used[spare] || !row_used[spare])) ++spare;
    if (spare < size) std::swap(columns[row], columns[spare++]);
  }
  return columns;
}

template <class T>
WholeMatrix<T> perturbed(const WholeMatrix<T>& matrix) {
  const std::vector<int> targets = columns_to_perturb(matrix);
  WholeMatrix<T> result;
  std::vector<int>& columns = result.pattern.columns;
  for (int row = 0; row < matrix.pattern.size(); ++row) {
    const std::span<const int> old = matrix.pattern.row(row);
    const auto values = matrix.values.begin() + matrix.pattern.starts[row];
    const auto at =
        std::ssize(columns) + (std::ranges::lower_bound(old, targets[row]) - old.begin());
    columns.insert(columns.end(), old.begin(), old.end());
    result.values.insert(result.values.end(), values, values + old.size());
    if (!std::ranges::binary_search(old, targets[row])) {
      columns.insert(columns.begin() + at, targets[row]);
      result.values.insert(result.values.begin() + at, T{});
    }
    result.values[at] += perturbation * irregular(row);
    result.pattern.end_row();
  }
  return result;
}

template <class T>
std::vector<T> product(const WholeMatrix<T>& matrix, const std::vector<T>& x) {
  std::vector<T> y(x.size());
  auto value = matrix.values.begin();
  for (int row = 0; row < matrix.pattern.size(); ++row) {
    for (const int column : matrix.pattern.row(row)) y[row] += *value++ * x[column];
  }
  return y;
}

/// Tries the factors of an equilibrated matrix on a system that has a solution.
template <class T>
bool is_stable(const WholeMatrix<T>& matrix, const LuSolver<T>& solve) {
  std::vector<T> x(matrix.pattern.size());
  for (int i = 0; i < std::ssize(x); ++i) x[i] = irregular(i);
  const std::vector<T> b = product(matrix, x);
  x = b;
  solve(x);
  const std::vector<T> reached = product(matrix, x);
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    error += magnitude(b[i] - reached[i]);
    size += magnitude(b[i]) + magnitude(x[i]);
  }
  return std::isfinite(size) && error <= worst_backward_error * size;
}

std::vector<Pivoting> pivotings_to_try(const Equilibration& scales) {
  if (scales.strong_diagonal < least_strong_diagonal) return {Pivoting::partial};
  return {Pivoting::diagonal, Pivoting::partial};
}

template <class T>
DirectCost cost_of(const Pattern& pattern, const Elimination& plan) {
  const auto own_copy = static_cast<double>(pattern.columns.size() * (sizeof(T) + sizeof(int)));
  return {own_copy + lu_bytes(pattern, plan, sizeof(T)), (is_complex<T> ? 4 : 1) * plan.flops};
}

}  // namespace

template <class T>
DirectCost whole_lu_cost(WholeMatrix<T> matrix) {
  const Pivoting pivoting = pivotings_to_try(scale(matrix)).front();
  return cost_of<T>(matrix.pattern, plan_elimination(matrix.pattern, pivoting));
}

template <class T>
LuState WholeLu<T>::factor(WholeMatrix<T> matrix, double memory_bytes) {
  if (!std::ranges::all_of(matrix.values, [](T a) { return is_finite(a); }))
    return LuState::singular;
  scales_ = scale(matrix);
  for (const Pivoting pivoting : pivotings_to_try(scales_)) {
    for (const LuState state : {LuState::factored, LuState::perturbed}) {
      const WholeMatrix<T> nearby =
          state == LuState::perturbed ? perturbed(matrix) : WholeMatrix<T>();
      const auto& [pattern, values] = state == LuState::perturbed ? nearby : matrix;
      const Elimination plan = plan_elimination(pattern, pivoting);
      needed_bytes_ = cost_of<T>(pattern, plan).bytes;
      if (std::isinf(needed_bytes_) || needed_bytes_ > memory_bytes) return LuState::too_large;

      LuSolver<T> solver = factor_lu<T>(pattern, values, plan);
      if (solver && is_stable(matrix, solver)) {
        solve_scaled_ = std::move(solver);
        return state;
      }
    }
  }
  return LuState::singular;
}

template <class T>
void WholeLu<T>::solve(std::span<T> b) const {
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = times_power_of_two(b[i], scales_.rows[i]);
  solve_scaled_(b);
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = times_power_of_two(b[i], scales_.columns[i]);
}

template DirectCost whole_lu_cost(WholeMatrix<double>);
template DirectCost whole_lu_cost(WholeMatrix<Complex>);
template class WholeLu<double>;
template class WholeLu<Complex>;

}  // namespace sparsec
