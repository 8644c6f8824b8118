#include "sparse/partition/pattern.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "sparse/partition/route.hpp"

namespace sparsec {

namespace {

Pattern transposed(const Pattern& square) {
  Pattern result{std::vector<int>(square.starts.size()), std::vector<int>(square.columns.size())};
  for (const int column : square.columns) ++result.starts[column + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<int> next = result.starts;
  for (int row = 0; row < square.size(); ++row) {
    for (const int column : square.row(row)) result.columns[next[column]++] = row;
  }
  return result;
}

}  // namespace

void Pattern::end_row() {
  const auto first = columns.begin() + starts.back();
  if (!std::is_sorted(first, columns.end())) std::sort(first, columns.end());
  columns.erase(std::unique(first, columns.end()), columns.end());
  starts.push_back(static_cast<int>(columns.size()));
}

Pattern gather_on_root(const Communicator& comm, const Pattern& mine) {
  std::vector<int> lengths(mine.size());
  for (int row = 0; row < mine.size(); ++row) lengths[row] = std::ssize(mine.row(row));
  lengths = Route::to_root(comm, lengths.size()).carry(lengths);

  Pattern whole;
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(whole.starts));
  whole.columns = Route::to_root(comm, mine.columns.size()).carry(mine.columns);
  return whole;
}

Pattern pattern_of_blocks(const PatternRows& rows, int block_size) {
  Pattern blocks;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const GlobalIndex column : rows.row(row)) {
      blocks.columns.push_back(static_cast<int>(column) / block_size);
    }
    if ((row + 1) % block_size == 0 || row + 1 == rows.size()) blocks.end_row();
  }
  return blocks;
}

Pattern undirected_graph(const Pattern& square) {
  const Pattern mirror = transposed(square);
  Pattern graph;
  graph.columns.reserve(square.columns.size());
  for (int vertex = 0; vertex < square.size(); ++vertex) {
    std::vector<int>& edges = graph.columns;
    std::ranges::set_union(square.row(vertex), mirror.row(vertex), std::back_inserter(edges));
    edges.erase(std::remove(edges.begin() + graph.starts.back(), edges.end(), vertex), edges.end());
    graph.end_row();
  }
  return graph;
}

}  // namespace sparsec
