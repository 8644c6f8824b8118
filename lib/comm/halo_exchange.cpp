#include "comm/halo_exchange.hpp"

#include "comm/exchange.hpp"

namespace sparsec {
namespace {

std::vector<Portion> neighbours_in(const Partition& parts, int ranks) {
  std::vector<Portion> neighbours;
  for (int rank = 0; rank < ranks; ++rank) {
    if (parts.count(rank) > 0) neighbours.push_back({rank, parts.count(rank)});
  }
  return neighbours;
}

}  // namespace

HaloPlan::HaloPlan(const Communicator& comm, const Partition& partition,
                   std::span<const GlobalIndex> needed) {
  std::vector<GlobalIndex> counts(comm.size(), 0);
  for (const GlobalIndex index : needed) ++counts[partition.owner(index)];
  const auto requests = exchange(comm, needed, counts);

  senders = neighbours_in(Partition(counts), comm.size());
  receivers = neighbours_in(requests.senders, comm.size());
  exported.reserve(requests.records.size());
  for (const GlobalIndex index : requests.records) {
    exported.push_back(static_cast<LocalIndex>(index - partition.begin(comm.rank())));
  }
}

}  // namespace sparsec
