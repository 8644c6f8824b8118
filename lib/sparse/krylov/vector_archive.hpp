#pragma once

#include "io/archive.hpp"
#include "sparse/partition/row_order.hpp"
#include "sparse/vector_algebra.hpp"

namespace sparsec {

/// Saves or restores vectors in the input's order of rows, so that any partition can read them.
template <class T>
struct VectorArchive {
  Archive& archive;
  Queue& queue;
  const RowOrder& order;

  /// Returns the rows that were restored. Those given then tell only the width.
  DenseRows<T> rows(const std::string& name, DenseRows<T> own) const {
    const std::size_t width = own.width;
    if (archive.restoring()) {
      std::vector<T> room(order.input_rows() * width);
      return order.from_input(
          DenseRows<T>{width, archive.table<RealOf<T>>(name, std::move(room), width)});
    }
    if (!order.is_input_order()) own = order.to_input(own);
    archive.table<RealOf<T>>(name, std::move(own.values), width);
    return {};
  }

  /// The first `count` vectors, or all.
  void vectors(const std::string& name, Vectors<T>& field,
               std::optional<std::size_t> count = {}) const {
    if (field.count() == 1 && order.is_input_order()) {
      archive.rows<RealOf<T>>(name, field.buffer());  // needs no copy
    } else if (archive.restoring()) {
      assign(queue, field, rows(name, {count.value_or(field.count())}));
    } else {
      rows(name, rows_of(queue, field, count));
    }
  }
};

}  // namespace sparsec
