#pragma once

#include <cstddef>
#include <span>

#include "comm/communicator.hpp"

namespace sparsec {

/// How many items each rank sends to each other one. Items leave in the order of their receivers
/// and arrive in the order of their senders, so several arrays can travel the same way, and back.
/// All ranks make and use a route together.
class Route {
 public:
  /// Sends the first counts[0] items to rank 0, the next counts[1] to rank 1, and so on.
  Route(const Communicator& comm, std::span<const GlobalIndex> counts);

  static Route to_root(const Communicator& comm, std::size_t count);

  /// Items that are numbered in the order of the ranks go to the owners that `runs` gives them.
  static Route to_runs(const Communicator& comm, std::size_t count, const Partition& runs);

  Route reversed() const { return {*comm_, incoming_, outgoing_}; }

  /// The route of the rows' entries, if the items are rows that begin at these starts.
  Route of_entries(std::span<const std::size_t> row_starts) const;

  const Communicator& comm() const { return *comm_; }
  std::size_t arrivals() const { return static_cast<std::size_t>(incoming_.total()); }

  /// Returns what arrives. An item is `width` elements of the array.
  template <class Array>
  Array carry(const Array& items, std::size_t width = 1) const {
    Array arrived(arrivals() * width);
    carry_bytes(std::as_bytes(std::span(items)), std::as_writable_bytes(std::span(arrived)),
                width * sizeof(typename Array::value_type));
    return arrived;
  }

 private:
  Route(const Communicator& comm, Partition outgoing, Partition incoming)
      : comm_(&comm), outgoing_(std::move(outgoing)), incoming_(std::move(incoming)) {}

  void carry_bytes(std::span<const std::byte> leaving, std::span<std::byte> arriving,
                   std::size_t item_bytes) const;

  const Communicator* comm_;
  Partition outgoing_;
  Partition incoming_;
};

}  // namespace sparsec
