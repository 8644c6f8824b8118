#include "sparse/partition/route.hpp"

#include <algorithm>

#include "comm/transfers.hpp"

namespace sparsec {

Route::Route(const Communicator& comm, std::span<const GlobalIndex> counts)
    : Route(comm, Partition(counts), Partition(exchange_counts(comm, counts))) {}

Route Route::to_root(const Communicator& comm, std::size_t count) {
  std::vector<GlobalIndex> counts{static_cast<GlobalIndex>(count)};
  counts.resize(comm.size());
  return {comm, counts};
}

Route Route::to_runs(const Communicator& comm, std::size_t count, const Partition& runs) {
  const Partition present = comm.partition_of(count);
  const GlobalIndex first = present.begin(comm.rank());
  const GlobalIndex end = present.end(comm.rank());
  std::vector<GlobalIndex> counts(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    counts[rank] =
        std::clamp(runs.end(rank), first, end) - std::clamp(runs.begin(rank), first, end);
  }
  return {comm, counts};
}

Route Route::of_entries(std::span<const std::size_t> row_starts) const {
  std::vector<GlobalIndex> counts(comm_->size());
  for (int rank = 0; rank < comm_->size(); ++rank) {
    counts[rank] = row_starts[outgoing_.end(rank)] - row_starts[outgoing_.begin(rank)];
  }
  return {*comm_, counts};
}

void Route::carry_bytes(std::span<const std::byte> leaving, std::span<std::byte> arriving,
                        std::size_t item_bytes) const {
  const auto part = [&](auto bytes, const Partition& parts, int rank) {
    return bytes.subspan(parts.begin(rank) * item_bytes, parts.count(rank) * item_bytes);
  };
  Transfers transfers(*comm_, Channel::exchange);
  for (int rank = 0; rank < comm_->size(); ++rank) {
    transfers.receive(rank, part(arriving, incoming_, rank));
    transfers.send(rank, part(leaving, outgoing_, rank));
  }
  transfers.wait();
}

}  // namespace sparsec
