#include "sparse/direct/eigen_lu.hpp"

#include <Eigen/SparseLU>
#include <complex>
#include <limits>
#include <memory>
#include <numeric>

#include "core/scalar.hpp"

namespace sparsec {

namespace {

/// A diagonal pivot may be this much smaller than its column's largest entry. Less means less fill
/// and more growth of rounding errors.
constexpr double diagonal_threshold = 1e-3;

/// L's array also holds the part of U within supernodes, and padding.
constexpr double supernode_overhead = 1.25;

using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic>;

double to_eigen(double value) { return value; }
std::complex<double> to_eigen(Complex value) { return {value.re, value.im}; }
double from_eigen(double value) { return value; }
Complex from_eigen(std::complex<double> value) { return {value.real(), value.imag()}; }

template <class T>
using EigenMatrix = Eigen::SparseMatrix<decltype(to_eigen(T{}))>;

/// Row and column i go to position[i]; the entries' values are value(0), value(1), and so on.
template <class T, class Value>
EigenMatrix<T> matrix_of(const Pattern& pattern, std::span<const int> position,
                         const Value& value) {
  EigenMatrix<T> matrix(pattern.size(), pattern.size());
  matrix.resizeNonZeros(std::ssize(pattern.columns));
  const std::span starts(matrix.outerIndexPtr(), pattern.starts.size());
  for (const int column : pattern.columns) ++starts[position[column] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  std::vector<int> next(starts.begin(), starts.end());
  for (const int row : positions_in(position)) {
    for (int entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry) {
      const int place = next[position[pattern.columns[entry]]]++;
      matrix.innerIndexPtr()[place] = position[row];
      matrix.valuePtr()[place] = value(entry);
    }
  }
  return matrix;
}

template <class Ordering>
std::vector<int> permutation_by(const Pattern& pattern) {
  std::vector<int> unmoved(pattern.size());
  std::iota(unmoved.begin(), unmoved.end(), 0);
  Permutation permutation;
  Ordering()(matrix_of<double>(pattern, unmoved, [](int /*entry*/) { return 1.0; }), permutation);
  return {permutation.indices().data(), permutation.indices().data() + pattern.size()};
}

/// With Eigen's own NaturalOrdering, SparseLU would reorder its tree but not the columns.
struct AsGiven {
  template <class Any>
  void operator()(const Any& matrix, Permutation& permutation) const {
    permutation.setIdentity(matrix.cols());
  }
};

template <class T>
struct Factors : Eigen::SparseLU<EigenMatrix<T>, AsGiven> {
  /// Arrays that begin long enough are never copied to grow, and their unused pages cost nothing.
  explicit Factors(double fill_ratio) {
    this->m_perfv.fillfactor = static_cast<Eigen::Index>(supernode_overhead * fill_ratio) + 2;
  }
};

}  // namespace

std::vector<int> minimum_degree(const Pattern& graph) {
  // Eigen would take a vertex with no diagonal entry for a dense one.
  Pattern with_diagonal;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    std::ranges::copy(graph.row(vertex), std::back_inserter(with_diagonal.columns));
    with_diagonal.columns.push_back(vertex);
    with_diagonal.end_row();
  }
  return permutation_by<Eigen::AMDOrdering<int>>(with_diagonal);
}

// Unlike its AMD, Eigen's COLAMD gives positions.
std::vector<int> column_minimum_degree(const Pattern& pattern) {
  return positions_in(permutation_by<Eigen::COLAMDOrdering<int>>(pattern));
}

double lu_bytes(const Pattern& pattern, const Elimination& plan, std::size_t scalar_bytes) {
  const auto scalar = static_cast<double>(scalar_bytes);
  const auto entries = static_cast<double>(pattern.columns.size());
  const double length = supernode_overhead * plan.fill + 2 * entries;
  if (length > std::numeric_limits<int>::max()) return HUGE_VAL;
  const double factors = plan.fill * (supernode_overhead * scalar + scalar + sizeof(int));
  const double copies_of_matrix = 2 * entries * (scalar + sizeof(int));
  const double panels = pattern.size() * (32 * scalar + 56 * sizeof(int));
  return factors + copies_of_matrix + panels;
}

template <class T>
LuSolver<T> factor_lu(const Pattern& pattern, std::span<const T> values, const Elimination& plan) {
  if (values.empty()) return {};
  // Eigen frees an array twice if it fails to grow it, so a lack of address space must show here.
  const double reserved = supernode_overhead * lu_bytes(pattern, plan, sizeof(T));
  ::operator delete(::operator new(static_cast<std::size_t>(reserved)));

  const auto factors = std::make_shared<Factors<T>>(plan.fill / std::ssize(values));
  factors->setPivotThreshold(plan.pivoting == Pivoting::diagonal ? diagonal_threshold : 1);
  factors->compute(matrix_of<T>(pattern, positions_in(plan.order),
                                [&](int entry) { return to_eigen(values[entry]); }));
  if (factors->lastErrorMessage().starts_with("UNABLE TO")) throw std::bad_alloc();
  if (factors->info() != Eigen::Success) return {};

  return [factors, order = plan.order](std::span<T> b) {
    Eigen::Matrix<typename EigenMatrix<T>::Scalar, Eigen::Dynamic, 1> permuted(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) permuted[k] = to_eigen(b[order[k]]);
    const decltype(permuted) x = factors->solve(permuted);
    for (std::size_t k = 0; k < order.size(); ++k) b[order[k]] = from_eigen(x[k]);
  };
}

template LuSolver<double> factor_lu(const Pattern&, std::span<const double>, const Elimination&);
template LuSolver<Complex> factor_lu(const Pattern&, std::span<const Complex>, const Elimination&);

}  // namespace sparsec
