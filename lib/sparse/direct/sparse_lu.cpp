#include "sparse/direct/sparse_lu.hpp"

#include <algorithm>
#include <cmath>

#include "sparse/direct/whole_lu.hpp"
#include "sparse/partition/route.hpp"

namespace sparsec {

namespace {

template <class T>
std::vector<WideOf<T>> widened(std::span<const T> values) {
  return {values.begin(), values.end()};
}

/// Empty except on the root.
template <class T>
WholeMatrix<WideOf<T>> whole_matrix(const Communicator& comm, const MatrixRows<T>& matrix) {
  return {gather_on_root(comm, pattern_of_blocks(PatternRows(matrix), 1)),
          Route::to_root(comm, matrix.values.size()).carry(widened<T>(matrix.values))};
}

template <class Value>
Value from_root(const Communicator& comm, const Value& value) {
  return comm.gather(value).front();
}

}  // namespace

template <class T>
DirectCost direct_cost(const Communicator& comm, const MatrixRows<T>& matrix) {
  DirectCost cost{HUGE_VAL, HUGE_VAL};
  if (!direct_admits(matrix.partition.total(), comm.sum(std::ssize(matrix.values)))) return cost;
  auto whole = whole_matrix(comm, matrix);
  comm.on_root([&] { cost = whole_lu_cost(std::move(whole)); });
  return from_root(comm, cost);
}

template <class T>
struct SparseLu<T>::Gathered {
  Route to_root;
  WholeLu<WideOf<T>> lu;
};

template <class T>
SparseLu<T>::SparseLu(const Communicator& comm, const MatrixRows<T>& matrix, double memory_bytes) {
  // Until the matrix is gathered and ordered, all that is known is that it is held four times.
  const GlobalIndex nonzeros = comm.sum(std::ssize(matrix.values));
  needed_bytes_ = 4.0 * static_cast<double>(nonzeros) * (sizeof(WideOf<T>) + sizeof(int));
  if (!direct_admits(matrix.partition.total(), nonzeros)) return;
  if (needed_bytes_ > from_root(comm, memory_bytes)) return;

  auto gathered = std::make_unique<Gathered>(Gathered{Route::to_root(comm, matrix.size())});
  auto whole = whole_matrix(comm, matrix);
  comm.on_root([&] {
    try {
      state_ = gathered->lu.factor(std::move(whole), memory_bytes);
    } catch (const std::bad_alloc&) {
      state_ = State::too_large;
    }
  });
  state_ = from_root(comm, state_);
  needed_bytes_ = std::max(needed_bytes_, from_root(comm, gathered->lu.needed_bytes()));
  if (state_ == State::factored || state_ == State::perturbed) gathered_ = std::move(gathered);
}

template <class T>
SparseLu<T>::SparseLu(SparseLu&& other) noexcept = default;
template <class T>
SparseLu<T>& SparseLu<T>::operator=(SparseLu&& other) noexcept = default;
template <class T>
SparseLu<T>::~SparseLu() = default;

template <class T>
void SparseLu<T>::solve(std::span<const T> b, std::span<T> x) const {
  if (!gathered_) {
    std::ranges::fill(x, T{});
    return;
  }
  const Route& route = gathered_->to_root;
  std::vector<WideOf<T>> wide = route.carry(widened(b));
  if (route.comm().is_root()) gathered_->lu.solve(wide);
  std::vector<T> whole(wide.begin(), wide.end());
  if (!std::ranges::all_of(whole, [](T a) { return is_finite(a); })) std::ranges::fill(whole, T{});
  std::ranges::copy(route.reversed().carry(whole), x.begin());
}

#define SPARSEC_INSTANTIATE(T)                                                \
  template DirectCost direct_cost(const Communicator&, const MatrixRows<T>&); \
  template class SparseLu<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
