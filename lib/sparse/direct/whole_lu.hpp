// The part of a direct solve that one rank does alone. T is double or Complex.
#pragma once

#include <span>
#include <vector>

#include "sparse/direct/eigen_lu.hpp"
#include "sparse/direct/equilibration.hpp"
#include "sparse/direct/sparse_lu.hpp"

namespace sparsec {

template <class T>
struct WholeMatrix {
  Pattern pattern;
  std::vector<T> values;
};

template <class T>
DirectCost whole_lu_cost(WholeMatrix<T> matrix);

template <class T>
class WholeLu {
 public:
  /// Throws std::bad_alloc if the system has less memory than it was said to have.
  LuState factor(WholeMatrix<T> matrix, double memory_bytes);

  double needed_bytes() const { return needed_bytes_; }

  /// Replaces b with x. It needs a `factor` that has succeeded.
  void solve(std::span<T> b) const;

 private:
  Equilibration scales_{};
  LuSolver<T> solve_scaled_;
  double needed_bytes_ = 0;
};

}  // namespace sparsec
