#include "sparse/files/entry_blocks.hpp"

#include <malloc.h>
#include <omp.h>

#include <array>

#include "comm/exchange.hpp"

namespace sparsec {
namespace {

/// Trades the number of collective calls against the size of the buffers.
constexpr std::size_t blocks_per_round = 32;
constexpr std::size_t entries_per_block = 16384;

struct RowRange {
  GlobalIndex begin;
  GlobalIndex end;

  bool has(GlobalIndex row) const { return begin <= row && row < end; }
  bool covers(RowRange other) const { return begin <= other.begin && other.end <= end; }
  bool meets(RowRange other) const { return begin < other.end && other.begin < end; }
};

bool is_mirrored(const EntryShape& shape) { return shape.symmetry != Symmetry::general; }

/// The rows that a block adds to. In a sorted file they are few, so most ranks and threads can
/// pass over it.
RowRange reach_of(const EntryBlock& block, const EntryShape& shape) {
  RowRange reach{shape.rows, 0};
  for (const auto [row, column] : block.places) {
    const GlobalIndex other = is_mirrored(shape) ? column : row;
    reach = {std::min({reach.begin, row, other}), std::max({reach.end, row + 1, other + 1})};
  }
  return reach;
}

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
    const int other = is_mirrored(shape) ? rows.owner(block.places[k].column) : owner;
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

/// The entries that add to this rank's rows, in the order of their senders.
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

/// Mirroring a file that lists an entry in both triangles would silently double it.
void refuse_both_triangles(const EntryShape& shape, std::span<const EntryBlock> blocks) {
  std::array<std::size_t, 2> counts{};  // below the diagonal, and above it
  for (const EntryBlock& block : blocks) {
    for (const auto [row, column] : block.places) {
      counts[0] += row > column ? 1 : 0;
      counts[1] += row < column ? 1 : 0;
    }
  }
  if (counts[0] == 0 || counts[1] == 0) return;

  std::vector<std::pair<GlobalIndex, GlobalIndex>> above;
  for (const EntryBlock& block : blocks) {
    for (const auto [row, column] : block.places) {
      if (row < column) above.emplace_back(row, column);
    }
  }
  std::sort(above.begin(), above.end());
  for (const EntryBlock& block : blocks) {
    for (const auto [row, column] : block.places) {
      if (!std::binary_search(above.begin(), above.end(), std::pair(column, row))) continue;
      throw input_error(
          "{0}: the header says that one triangle is stored, but entries are given in both, such "
          "as ({1}, {2}) and ({2}, {1}); if the file holds the whole matrix, call it \"general\"",
          shape.place, row + 1, column + 1);
    }
  }
}

Complex mirror_image(Complex value, Symmetry symmetry) {
  if (symmetry == Symmetry::hermitian) return conjugate(value);
  return symmetry == Symmetry::skew ? -value : value;
}

/// Calls use(row, column, value) for the entries and mirror images in `rows`.
template <class Use>
void visit(const EntryBlock& block, const EntryShape& shape, RowRange rows, const Use& use) {
  const bool complex = shape.complex;
  const Symmetry symmetry = shape.symmetry;
  for (std::size_t k = 0; k < block.places.size(); ++k) {
    const auto [row, column] = block.places[k];
    const Complex value =
        complex ? Complex(block.numbers[2 * k], block.numbers[2 * k + 1]) : block.numbers[k];
    if (rows.has(row)) use(row, column, value);
    if (symmetry != Symmetry::general && row != column && rows.has(column)) {
      use(column, row, mirror_image(value, symmetry));
    }
  }
}

/// A counting sort, in which each thread has rows of its own.
void sort_into_rows(const EntryShape& shape, std::span<const EntryBlock> blocks,
                    StoredRows& stored) {
  const int threads = blocks.size() > blocks_per_round ? omp_get_max_threads() : 1;
  std::vector<RowRange> reaches(blocks.size());
#pragma omp parallel for num_threads(threads)
  for (std::size_t k = 0; k < blocks.size(); ++k) reaches[k] = reach_of(blocks[k], shape);

  const GlobalIndex first = stored.first_row();
  const Partition shares = Partition::even(static_cast<GlobalIndex>(stored.size()), threads);
  const auto for_each_entry = [&](const auto& use) {
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; ++thread) {
      const RowRange rows{first + shares.begin(thread), first + shares.end(thread)};
      for (std::size_t k = 0; k < blocks.size(); ++k) {
        if (rows.meets(reaches[k])) visit(blocks[k], shape, rows, use);
      }
    }
  };

  allocate(stored.row_starts, stored.size() + 1);
  std::ranges::fill(stored.row_starts, 0);
  const std::span<std::size_t> next = std::span(stored.row_starts).subspan(1);
  for_each_entry(
      [&](GlobalIndex row, GlobalIndex /*column*/, Complex /*value*/) { ++next[row - first]; });
  std::size_t count = 0;
  for (std::size_t& start : next) count += std::exchange(start, count);
  allocate(stored.columns, count);
  stored.values = Values::with_size(count, shape.complex);
  for_each_entry([&](GlobalIndex row, GlobalIndex column, Complex value) {
    const std::size_t entry = next[row - first]++;
    stored.columns[entry] = column;
    stored.values.set(entry, value);
  });
}

std::vector<EntryBlock> swapped_entries(StoredRows stored) {
  stored.make_compressed();
  const std::size_t parts = stored.values.parts();
  std::vector<EntryBlock> blocks;
  std::size_t row = 0;
  for (std::size_t first = 0; first < stored.columns.size(); first += entries_per_block) {
    const std::size_t count = std::min(entries_per_block, stored.columns.size() - first);
    const auto numbers = stored.values.numbers().subspan(first * parts, count * parts);
    blocks.push_back({HostArray<Place>(count), {numbers.begin(), numbers.end()}});
    for (std::size_t k = 0; k < count; ++k) {
      while (stored.row_starts[row + 1] <= first + k) ++row;
      blocks.back().places[k] = {stored.columns[first + k],
                                 stored.first_row() + static_cast<GlobalIndex>(row)};
    }
  }
  return blocks;
}

}  // namespace

StoredRows assemble_blocks(const Communicator& comm, const EntryShape& shape,
                           std::vector<EntryBlock> blocks) {
  require_room(comm, static_cast<double>(shape.rows) * 2 * sizeof(std::size_t), shape.place);
  StoredRows stored = StoredRows::share(comm, shape.rows, shape.columns, false);
  blocks = send_to_owners(comm, shape, stored.partition, std::move(blocks));
  comm.agree([&] {
    if (is_mirrored(shape)) refuse_both_triangles(shape, blocks);
    sort_into_rows(shape, blocks, stored);
    blocks.clear();
    malloc_trim(0);  // the blocks are small, so the allocator would keep their memory
    stored.sort_and_merge();
  });
  return stored;
}

StoredRows transposed(const Communicator& comm, const EntryShape& shape, StoredRows stored) {
  std::vector<EntryBlock> blocks = swapped_entries(std::move(stored));
  return assemble_blocks(comm, shape, std::move(blocks));
}

}  // namespace sparsec
