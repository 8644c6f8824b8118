#include "sparse/stepping/dynamics.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace sparsec {
namespace {

/// Calls visit(column, M's entry, A's entry) for the columns that either has in a row, in order.
template <class T, class Visit>
void merge_row(const Dynamics<T>& dynamics, std::size_t row, const Visit& visit) {
  const MatrixRows<T>& a = dynamics.stiffness;
  std::size_t next = a.row_starts[row];
  const std::size_t end = a.row_starts[row + 1];
  const auto meet = [&](GlobalIndex column, T mass) {
    for (; next < end && a.columns[next] < column; ++next)
      visit(a.columns[next], T{}, a.values[next]);
    const bool is_shared = next < end && a.columns[next] == column;
    visit(column, mass, is_shared ? a.values[next++] : T{});
  };
  if (const auto& m = dynamics.mass) {
    for (const std::size_t entry : m->entries_of(row)) meet(m->columns[entry], m->values[entry]);
  } else {
    meet(a.global_row(row), T{1});
  }
  for (; next < end; ++next) visit(a.columns[next], T{}, a.values[next]);
}

}  // namespace

template <class T>
std::vector<MatrixRows<T>*> Dynamics<T>::matrices() {
  if (mass) return {&stiffness, &*mass};
  return {&stiffness};
}

template <class T>
MatrixRows<T> Dynamics<T>::combined(const Communicator& comm, double weight) const {
  MatrixRows<T> sum{stiffness.partition, stiffness.first_row};
  sum.row_starts.resize(stiffness.size() + 1);
  lay_out_rows(std::span(sum.row_starts), [&](std::size_t row) {
    std::size_t length = 0;
    merge_row(*this, row, [&](GlobalIndex /*column*/, T /*m*/, T /*a*/) { ++length; });
    return length;
  });
  sum.columns.resize(sum.row_starts.back());
  sum.values.resize(sum.row_starts.back());
  for_each_row(sum.size(), [&](std::size_t row) {
    std::size_t entry = sum.row_starts[row];
    merge_row(*this, row, [&](GlobalIndex column, T m, T a) {
      sum.columns[entry] = column;
      sum.values[entry++] = static_cast<T>(m + weight * a);
    });
  });
  if (comm.any(!std::ranges::all_of(sum.values, [](T value) { return is_finite(value); })))
    throw input_error("M + {:g} A overflows; shorten time.dt, or rescale the matrix", weight);
  return sum;
}

#define SPARSEC_INSTANTIATE(T) template struct Dynamics<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
