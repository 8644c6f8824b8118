#include "sparse/partition/graph_parts.hpp"

#include <algorithm>

#include "sparse/partition/metis.hpp"
#include "sparse/partition/route.hpp"
#include "sparse/partition/row_runs.hpp"

namespace sparsec {

namespace {

std::vector<int> work_of_blocks(const PatternRows& rows, int block_size) {
  std::vector<int> work;
  for (std::size_t row = 0; row < rows.size(); row += block_size) {
    const std::size_t end = std::min(row + block_size, rows.size());
    work.push_back(static_cast<int>(work_before(rows, end) - work_before(rows, row)));
  }
  return work;
}

/// The most vertices at one distance from where a breadth-first search starts. In a mesh they are
/// a surface. In a network with no locality, which no partition helps, they are much of the whole.
std::size_t widest_front(const Pattern& graph) {
  std::vector<bool> reached(graph.size());
  std::vector<int> queue;
  const auto reach = [&](int vertex) {
    if (!reached[vertex]) queue.push_back(vertex);
    reached[vertex] = true;
  };
  std::size_t widest = 0;
  std::size_t next = 0;
  for (int start = 0; start < graph.size(); ++start) {
    reach(start);
    while (next < queue.size()) {
      const std::size_t end = queue.size();
      widest = std::max(widest, end - next);
      for (; next < end; ++next) std::ranges::for_each(graph.row(queue[next]), reach);
    }
  }
  return widest;
}

void give_last_block_to(int last_rank, std::vector<int>& rank_of_block) {
  const int holder = rank_of_block.back();
  for (int& rank : rank_of_block) {
    if (rank == holder || rank == last_rank) rank = holder + last_rank - rank;
  }
}

/// The blocks that ranks would need of each other.
GlobalIndex halo_blocks(const Pattern& blocks, std::span<const int> rank_of_block, int ranks) {
  std::vector<std::vector<int>> blocks_of_rank(ranks);
  for (int block = 0; block < blocks.size(); ++block) {
    blocks_of_rank[rank_of_block[block]].push_back(block);
  }
  std::vector<int> last_needed_by(blocks.size(), -1);
  GlobalIndex count = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const int block : blocks_of_rank[rank]) {
      for (const int needed : blocks.row(block)) {
        if (rank_of_block[needed] != rank && last_needed_by[needed] != rank) ++count;
        last_needed_by[needed] = rank;
      }
    }
  }
  return count;
}

}  // namespace

HaloSize measure_halo(const Communicator& comm, const PatternRows& rows, int block_size) {
  const auto is_remote = [first = rows.first_row, end = rows.end_row()](GlobalIndex column) {
    return column < first || column >= end;
  };
  std::vector<bool> needed(rows.total_rows / block_size + 1);
  HaloSize halo{};
  for (const GlobalIndex column : rows.columns) {
    if (!is_remote(column)) continue;
    ++halo.entries;
    if (!needed[column / block_size]) halo.values += block_size;
    needed[column / block_size] = true;
  }
  return {comm.sum(halo.values), comm.sum(halo.entries)};
}

std::optional<GraphParts> find_graph_parts(const Communicator& comm, const PatternRows& rows,
                                           int block_size, Graphs graphs) {
  const Pattern blocks = gather_on_root(comm, pattern_of_blocks(rows, block_size));
  std::vector<int> work = work_of_blocks(rows, block_size);
  work = Route::to_root(comm, work.size()).carry(work);

  GraphParts parts{};
  comm.on_root([&] {
    const Pattern graph = undirected_graph(blocks);
    if (graphs == Graphs::like_meshes && 3 * widest_front(graph) > work.size()) return;
    auto found = partition_graph(graph, work, comm.size());
    if (!found) return;
    give_last_block_to(comm.size() - 1, *found);
    parts.halo_values = block_size * halo_blocks(blocks, *found, comm.size());
    parts.rank_of_block = std::move(*found);
  });
  parts = {comm.gather_lists<int>(parts.rank_of_block), comm.sum(parts.halo_values)};
  if (parts.rank_of_block.empty()) return {};
  return parts;
}

}  // namespace sparsec
