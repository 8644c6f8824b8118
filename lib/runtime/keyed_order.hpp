#pragma once

#include <cstdint>

#include "core/sizes.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// Indices, and the keys by which to put them in order.
struct KeyedOrder {
  Buffer<std::uint64_t> keys;
  Buffer<LocalIndex> order;

  explicit KeyedOrder(std::size_t count) : keys(count), order(count) {}

  /// Equal keys keep their order.
  void sort(Queue& queue, std::uint64_t greatest_key);

  /// Sorts keys below `groups`, and returns where each one's indices start, then their total.
  Buffer<LocalIndex> sort_into_groups(Queue& queue, std::size_t groups);
};

}  // namespace sparsec
