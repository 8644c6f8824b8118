// Small matrices and vectors for the sparse tests. Every rank makes the whole of each.
#pragma once

#include <random>

#include "sparse/dense_rows.hpp"
#include "sparse/matrix_rows.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {

/// Whole numbers from -4 to 4, which keep every sum exact in any order.
template <class T>
T small_number(std::mt19937& random) {
  const auto next = [&] { return static_cast<RealOf<T>>(random() % 9) - 4; };
  if constexpr (is_complex<T>) {
    return {next(), next()};
  } else {
    return next();
  }
}

template <class T>
DenseRows<T> small_numbers(std::size_t rows, std::size_t width, std::mt19937& random) {
  DenseRows<T> all{width, std::vector<T>(rows * width)};
  for (T& value : all.values) value = small_number<T>(random);
  return all;
}

template <class T>
DenseRows<T> share_of(const DenseRows<T>& all) {
  const Partition partition = Partition::even(all.size(), world().size());
  const auto row = [&](GlobalIndex index) { return all.values.begin() + index * all.width; };
  return {all.width, {row(partition.begin(world().rank())), row(partition.end(world().rank()))}};
}

template <class T>
DenseRows<T> plain_product(const std::vector<Entry<T>>& entries, const DenseRows<T>& x) {
  DenseRows<T> y{x.width, std::vector<T>(x.values.size())};
  for (const auto& [row, column, value] : entries) {
    for (std::size_t k = 0; k < x.width; ++k) y(row, k) += value * x(column, k);
  }
  return y;
}

/// A grid of nx by ny points, each tied to its neighbours: by `ahead` to those after it, and by
/// `behind` to those before.
template <class T>
std::vector<Entry<T>> grid_entries(GlobalIndex nx, GlobalIndex ny, T diagonal, T ahead = -1,
                                   T behind = -1) {
  std::vector<Entry<T>> entries;
  for (GlobalIndex row = 0; row < nx * ny; ++row) {
    entries.push_back({row, row, diagonal});
    if (row % nx > 0)
      entries.insert(entries.end(), {{row - 1, row, ahead}, {row, row - 1, behind}});
    if (row >= nx) entries.insert(entries.end(), {{row - nx, row, ahead}, {row, row - nx, behind}});
  }
  return entries;
}

template <class T>
double largest_difference(const DenseRows<T>& a, const DenseRows<T>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    const double difference = magnitude(a.values[i] - b.values.at(i));
    largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
  }
  return largest;
}

/// Calls body.operator()<T>() for each scalar type.
template <class Body>
void for_each_scalar(const Body& body) {
  body.template operator()<float>();
  body.template operator()<double>();
  body.template operator()<Complex>();
}

}  // namespace sparsec::test
