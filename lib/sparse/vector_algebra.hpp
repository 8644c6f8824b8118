// Linear algebra on vectors that are split over the ranks. Each call does all the vectors of its
// arguments, in one launch and at most one sum over the ranks.
#pragma once

#include <optional>
#include <vector>

#include "comm/reduce.hpp"
#include "kernels/primitives/elements.hpp"
#include "kernels/vector/algebra.hpp"
#include "kernels/vector/rows.hpp"
#include "runtime/vectors.hpp"
#include "sparse/dense_rows.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

template <class T>
void clear(Queue& queue, Vectors<T>& x) {
  queue.submit(kernels::Clear<T>{}, write(x.buffer()));
}

/// z = alpha x + beta y, where z may be x or y. With beta = 0, y is not read, and need not be set.
template <class T>
void axpby(Queue& queue, std::type_identity_t<T> alpha, const Vectors<T>& x,
           std::type_identity_t<T> beta, const Vectors<T>& y, Vectors<T>& z) {
  queue.submit(kernels::Axpby<T>{alpha, beta}, read(x), read(beta == T{} ? x : y), write(z));
}

/// y = alpha x, where y may be x.
template <class T>
void scale(Queue& queue, std::type_identity_t<T> alpha, const Vectors<T>& x, Vectors<T>& y) {
  axpby(queue, alpha, x, T{}, x, y);
}

template <class T>
void copy(Queue& queue, const Vectors<T>& x, Vectors<T>& y) {
  if (&x != &y) scale(queue, 1, x, y);
}

/// sums[k] = x[k]^H y[k]. On one rank they stay on the device.
template <class T>
void dot(const Communicator& comm, Queue& queue, const Vectors<T>& x, const Vectors<T>& y,
         Buffer<WideOf<T>>& sums, const HaltFlags& halts = {}) {
  sums.resize(x.count());
  queue.submit(kernels::Dot<T>{}, read(halts), read(x), read(y), write(sums));
  sum_over_ranks(comm, queue, sums);
}

/// The 2-norm of each vector, with its rows weighted if there are weights. It does not overflow
/// unless the result does.
template <class T>
std::vector<double> norms(const Communicator& comm, Queue& queue, const Vectors<T>& x,
                          const Buffer<double>& weights = {}) {
  Buffer<kernels::SafeSquares> sums(x.count());
  queue.submit(kernels::SumSquares<T>{}, read(weights), read(x), write(sums));
  sum_over_ranks(comm, queue, sums);
  std::vector<double> roots;
  for (const kernels::SafeSquares& sum : queue.fetch(sums)) roots.push_back(sum.root());
  return roots;
}

/// Sets as many vectors as the rows are wide.
template <class T>
void assign(Queue& queue, Vectors<T>& vectors, const DenseRows<T>& rows) {
  const kernels::VectorsOut<T> view{queue.on_host(write(vectors.buffer())), vectors.shape()};
  for_each_row(view.length(), [&](std::size_t i) {
    for (std::size_t k = 0; k < rows.width; ++k) view[k][i] = rows(i, k);
  });
}

template <class T>
Vectors<T> vectors_of(Queue& queue, const DenseRows<T>& rows) {
  Vectors<T> vectors(rows.size(), rows.width);
  assign(queue, vectors, rows);
  return vectors;
}

/// The first `count` vectors, or all.
template <class T>
DenseRows<T> rows_of(Queue& queue, const Vectors<T>& vectors,
                     std::optional<std::size_t> count = {}) {
  const kernels::VectorsIn<T> view{queue.fetch(vectors.buffer()), vectors.shape()};
  DenseRows<T> rows{count.value_or(view.count())};
  rows.values.resize(view.length() * rows.width);
  for_each_row(view.length(), [&](std::size_t i) {
    for (std::size_t k = 0; k < rows.width; ++k) rows(i, k) = view[k][i];
  });
  return rows;
}

}  // namespace sparsec
