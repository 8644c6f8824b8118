// Moving records between ranks when partners and sizes depend on the data.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/transfers.hpp"
#include "core/local_limit.hpp"

namespace sparsec {

template <class T>
struct Received {
  std::vector<T> records;  ///< by sender, and for each sender in the order sent
  Partition senders;
};

/// Sends the first counts[0] records to rank 0, the next counts[1] to rank 1, and so on.
template <class T>
Received<T> exchange(const Communicator& comm, std::span<const T> records,
                     std::span<const GlobalIndex> counts) {
  const Partition outgoing(counts);
  const Partition incoming(exchange_counts(comm, counts));
  std::vector<T> received(incoming.total());
  Transfers transfers(comm, Channel::exchange);
  for (int rank = 0; rank < comm.size(); ++rank) {
    transfers.receive(rank,
                      std::span(received).subspan(incoming.begin(rank), incoming.count(rank)));
    transfers.send(rank, records.subspan(outgoing.begin(rank), outgoing.count(rank)));
  }
  transfers.wait();
  return {std::move(received), incoming};
}

/// The starts of the rows that this rank will receive, given those of the rows that it will send.
inline std::vector<LocalIndex> exchange_starts(const Communicator& comm,
                                               std::span<const LocalIndex> outgoing) {
  std::vector<GlobalIndex> counts(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) counts[rank] = outgoing[rank + 1] - outgoing[rank];
  std::vector<LocalIndex> incoming{0};
  for (const GlobalIndex count : exchange_counts(comm, counts)) {
    incoming.push_back(local_count(incoming.back() + count, "records from other ranks"));
  }
  return incoming;
}

/// Sends each record to the rank destination(record). They arrive by sender, and in the order sent.
template <class T, class Destination>
std::vector<T> redistribute(const Communicator& comm, std::vector<T> records,
                            const Destination& destination) {
  if (comm.size() == 1) return records;
  std::vector<GlobalIndex> counts(comm.size(), 0);
  for (const T& record : records) ++counts[destination(record)];
  std::vector<GlobalIndex> next(comm.size());
  std::exclusive_scan(counts.begin(), counts.end(), next.begin(), GlobalIndex{0});
  std::vector<T> grouped(records.size());
  for (const T& record : records) grouped[next[destination(record)]++] = record;
  records = std::vector<T>();
  return exchange<T>(comm, grouped, counts).records;
}

/// Spreads a list that is split over the ranks evenly, and keeps its order.
template <class T>
std::vector<T> spread_evenly(const Communicator& comm, std::vector<T> records) {
  if (comm.size() == 1) return records;
  const Partition now = comm.partition_of(records.size());
  const Partition even = Partition::even(now.total(), comm.size());
  std::vector<GlobalIndex> counts(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    counts[rank] = std::max<GlobalIndex>(0, std::min(now.end(comm.rank()), even.end(rank)) -
                                                std::max(now.begin(comm.rank()), even.begin(rank)));
  }
  return exchange<T>(comm, records, counts).records;
}

/// Sorts a list that is split over the ranks, by regular sampling (Shi and Schaeffer 1992). Records
/// with equal keys end on one rank.
template <class T, class Key>
std::vector<T> sort_across_ranks(const Communicator& comm, std::vector<T> records, Key T::* key) {
  constexpr std::size_t samples_per_rank = 64;
  std::ranges::sort(records, {}, key);
  if (comm.size() == 1) return records;

  std::vector<Key> samples;
  for (std::size_t k = 0; k < samples_per_rank && !records.empty(); ++k) {
    samples.push_back(records[k * records.size() / samples_per_rank].*key);
  }
  samples = comm.gather_lists<Key>(samples);
  std::ranges::sort(samples);
  records = redistribute(comm, std::move(records), [&](const T& record) {
    const auto reached = std::ranges::upper_bound(samples, record.*key) - samples.begin();
    return std::max<std::ptrdiff_t>(reached - 1, 0) * comm.size() / std::ssize(samples);
  });
  std::ranges::sort(records, {}, key);
  return records;
}

}  // namespace sparsec
