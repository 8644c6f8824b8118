// A sparse LU factorisation on the host, in double precision, of a matrix gathered on one rank.
#pragma once

#include <memory>
#include <span>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// Within these limits it is the fill that decides: see SparseLu::State::too_large.
constexpr GlobalIndex direct_row_limit = 1'000'000;
constexpr GlobalIndex direct_nonzero_limit = 50'000'000;

constexpr bool direct_admits(GlobalIndex rows, GlobalIndex nonzeros) {
  return rows <= direct_row_limit && nonzeros <= direct_nonzero_limit;
}

/// What a factorisation is predicted to take on the rank that does it.
struct DirectCost {
  double bytes;
  double flops;  ///< real ones, also for a complex matrix
};

/// Gathers and orders the matrix, but does not factor it. All ranks call it, and get the same
/// answer, which is infinite beyond the limits.
template <class T>
DirectCost direct_cost(const Communicator& comm, const MatrixRows<T>& matrix);

enum class LuState {
  factored,
  perturbed,  ///< a pivot was zero, so the factors are those of a matrix that differs by 1e-12
  singular,   ///< that failed too
  too_large,  ///< for the limits, or for the memory
};

template <class T>
class SparseLu {
 public:
  using State = LuState;

  /// All ranks make theirs together. The root may use `memory_bytes`.
  SparseLu(const Communicator& comm, const MatrixRows<T>& matrix, double memory_bytes);
  SparseLu(SparseLu&& other) noexcept;
  SparseLu& operator=(SparseLu&& other) noexcept;
  ~SparseLu();

  /// These two are the same on all ranks.
  State state() const { return state_; }
  double needed_bytes() const { return needed_bytes_; }

  /// All ranks call it, each with its rows of one vector; x may be b. If there are no factors, or
  /// the solution overflows, x is zero.
  void solve(std::span<const T> b, std::span<T> x) const;

 private:
  struct Gathered;

  std::unique_ptr<Gathered> gathered_;
  State state_ = State::too_large;
  double needed_bytes_ = 0;
};

}  // namespace sparsec
