#include "sparse/partition/row_order.hpp"

#include <algorithm>

#include "core/scalar.hpp"

namespace sparsec {

RowOrder::RowOrder(GlobalIndex first_row, std::vector<LocalIndex> departures, const Route& route)
    : first_row_(first_row),
      input_rows_(departures.size()),
      by_graph_(true),
      route_(route),
      departures_(std::move(departures)) {
  std::vector<GlobalIndex> leaving(departures_.begin(), departures_.end());
  for (GlobalIndex& row : leaving) row += first_row_;
  origins_ = route.carry(leaving);
}

template <class T>
DenseRows<T> RowOrder::to_input(const DenseRows<T>& vectors) const {
  if (!route_) return vectors;
  const std::size_t width = vectors.width;
  const std::vector<T> returned = route_->reversed().carry(vectors.values, width);
  DenseRows<T> ordered{width, std::vector<T>(returned.size())};
  for (std::size_t k = 0; k < departures_.size(); ++k) {
    std::copy_n(&returned[k * width], width, &ordered(departures_[k], 0));
  }
  return ordered;
}

template <class T>
DenseRows<T> RowOrder::from_input(const DenseRows<T>& vectors) const {
  if (!route_) return vectors;
  const std::size_t width = vectors.width;
  std::vector<T> leaving(vectors.values.size());
  for (std::size_t k = 0; k < departures_.size(); ++k) {
    std::copy_n(&vectors(departures_[k], 0), width, &leaving[k * width]);
  }
  return {width, route_->carry(leaving, width)};
}

#define SPARSEC_INSTANTIATE(T)                                         \
  template DenseRows<T> RowOrder::to_input(const DenseRows<T>&) const; \
  template DenseRows<T> RowOrder::from_input(const DenseRows<T>&) const;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
