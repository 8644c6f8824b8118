#include "sparse/files/entry_routing.hpp"

#include <iterator>

#include "comm/transfers.hpp"

namespace sparsec {
namespace {

/// Trades the number of collective calls against the size of the buffers.
constexpr std::size_t blocks_per_round = 32;

/// Adds each entry to the block of the rank that owns its row, and of the one that owns its image.
void deal_out(const EntryBlock& block, const EntryShape& shape, const Partition& rows,
              std::span<EntryBlock> by_rank) {
  const std::size_t parts = shape.complex ? 2 : 1;
  for (std::size_t k = 0; k < block.places.size(); ++k) {
    const auto give = [&](int rank) {
      by_rank[rank].places.push_back(block.places[k]);
      for (std::size_t part = 0; part < parts; ++part) {
        by_rank[rank].numbers.push_back(block.numbers[k * parts + part]);
      }
    };
    const int owner = rows.owner(block.places[k].row);
    const int other = shape.is_mirrored() ? rows.owner(block.places[k].column) : owner;
    give(owner);
    if (other != owner) give(other);
  }
}

/// Sends one block to each other rank, and adds what arrives to the list of its sender.
void trade(const Communicator& comm, bool complex, std::span<const EntryBlock> outgoing,
           std::span<std::vector<EntryBlock>> by_sender) {
  std::vector<GlobalIndex> counts;
  for (const EntryBlock& block : outgoing) counts.push_back(std::ssize(block.places));
  counts = exchange_counts(comm, counts);
  Transfers transfers(comm, Channel::exchange);
  for (int rank = 0; rank < comm.size(); ++rank) {
    transfers.send<Place>(rank, outgoing[rank].places);
    transfers.send<double>(rank, outgoing[rank].numbers);
    if (counts[rank] == 0) continue;
    EntryBlock& incoming = by_sender[rank].emplace_back();
    incoming.places.resize(counts[rank]);
    incoming.numbers.resize(counts[rank] * (complex ? 2 : 1));
    transfers.receive<Place>(rank, incoming.places);
    transfers.receive<double>(rank, incoming.numbers);
  }
  transfers.wait();
}

}  // namespace

RowRange reach_of(const EntryBlock& block, const EntryShape& shape) {
  RowRange reach{shape.rows, 0};
  for (const auto [row, column] : block.places) {
    const GlobalIndex other = shape.is_mirrored() ? column : row;
    reach = {std::min({reach.begin, row, other}), std::max({reach.end, row + 1, other + 1})};
  }
  return reach;
}

std::vector<EntryBlock> send_to_owners(const Communicator& comm, const EntryShape& shape,
                                       const Partition& rows, std::vector<EntryBlock> blocks) {
  if (comm.size() == 1) return blocks;
  const RowRange own{rows.begin(comm.rank()), rows.end(comm.rank())};
  std::vector<std::vector<EntryBlock>> by_sender(comm.size());
  const std::size_t most = comm.max(blocks.size());
  for (std::size_t first = 0; first < most; first += blocks_per_round) {
    std::vector<EntryBlock> outgoing(comm.size());
    for (std::size_t k = first; k < std::min(first + blocks_per_round, blocks.size()); ++k) {
      EntryBlock block = std::move(blocks[k]);
      if (!own.covers(reach_of(block, shape))) {
        deal_out(block, shape, rows, outgoing);
        block = std::exchange(outgoing[comm.rank()], {});
      }
      by_sender[comm.rank()].push_back(std::move(block));
    }
    trade(comm, shape.complex, outgoing, by_sender);
  }
  blocks.clear();
  for (auto& list : by_sender) std::ranges::move(list, std::back_inserter(blocks));
  return blocks;
}

}  // namespace sparsec
