#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sparse/dense_rows.hpp"
#include "sparse/partition/route.hpp"

namespace sparsec {

/// Relates the rows that a rank works on to the rows of the input. Files hold vectors in the
/// input's order, of which each rank has one run: `input_rows` rows, after those of lower ranks.
class RowOrder {
 public:
  /// Leaves vectors as they are. It knows of no rows, so `input_rows` is 0.
  RowOrder() = default;

  /// The rows keep their numbers, and this rank's run is the one that it works on.
  RowOrder(GlobalIndex first_row, std::size_t rows, bool by_graph = false)
      : first_row_(first_row), input_rows_(rows), by_graph_(by_graph) {}

  /// The rows of this rank's run leave by `route`, in the order in which `departures` lists them.
  /// All ranks make theirs together; the route's communicator must outlive them.
  RowOrder(GlobalIndex first_row, std::vector<LocalIndex> departures, const Route& route);

  /// If so, `to_input` and `from_input` only copy. It is the same on all ranks.
  bool is_input_order() const { return !route_; }
  bool by_graph() const { return by_graph_; }

  std::size_t input_rows() const { return input_rows_; }

  /// The input's number, from 0, of a row that this rank works on.
  GlobalIndex input_row(std::size_t local_row) const {
    return route_ ? origins_[local_row] : first_row_ + static_cast<GlobalIndex>(local_row);
  }

  /// All ranks call these two together.
  template <class T>
  DenseRows<T> to_input(const DenseRows<T>& vectors) const;
  template <class T>
  DenseRows<T> from_input(const DenseRows<T>& vectors) const;

 private:
  GlobalIndex first_row_ = 0;
  std::size_t input_rows_ = 0;
  bool by_graph_ = false;
  std::optional<Route> route_;
  std::vector<LocalIndex> departures_;
  std::vector<GlobalIndex> origins_;
};

}  // namespace sparsec
