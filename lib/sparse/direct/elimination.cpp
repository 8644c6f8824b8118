// Both kinds of pivoting are counted as a Cholesky factorisation: of A + A^T if the pivots are on
// the diagonal, and of A^T A, which holds the fill of any row exchanges (George and Ng), if not.
#include "sparse/direct/elimination.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "sparse/direct/eigen_lu.hpp"
#include "sparse/partition/metis.hpp"

namespace sparsec {

namespace {

constexpr int none = -1;

/// Nested dissection takes about as long for each edge as this many flops of a factorisation.
constexpr double flops_worth_dissecting = 5000;

/// Each vertex's parent in the elimination tree, by Liu's algorithm.
std::vector<int> elimination_tree(const Pattern& graph, std::span<const int> order) {
  std::vector<int> parent(graph.size(), none);
  std::vector<int> ancestor(graph.size(), none);
  std::vector<bool> eliminated(graph.size());
  for (const int vertex : order) {
    for (int below : graph.row(vertex)) {
      if (!eliminated[below]) continue;
      while (below != vertex) {
        if (ancestor[below] == none) parent[below] = ancestor[below] = vertex;
        below = std::exchange(ancestor[below], vertex);
      }
    }
    eliminated[vertex] = true;
  }
  return parent;
}

/// An order with the same fill in which each subtree is one run, so that supernodes are too.
std::vector<int> postorder(std::span<const int> parent, std::span<const int> order) {
  std::vector<int> subtree(order.size(), 1);
  for (const int vertex : order) {
    if (parent[vertex] != none) subtree[parent[vertex]] += subtree[vertex];
  }
  // From the roots down, each subtree takes the end of what is left of its parent's run.
  std::vector<int> result(order.size());
  std::vector<int> free_end(order.size());
  int free_end_of_roots = std::ssize(order);
  for (int k = std::ssize(order) - 1; k >= 0; --k) {
    const int vertex = order[k];
    int& end = parent[vertex] == none ? free_end_of_roots : free_end[parent[vertex]];
    free_end[vertex] = end - 1;
    result[end - 1] = vertex;
    end -= subtree[vertex];
  }
  return result;
}

/// The entries in each column of the factor, in nearly linear time (Gilbert, Ng and Peyton).
/// A row of the factor is the union of the tree's paths from that row's entries up to its diagonal.
/// Marks of +1 where a path starts and -1 where it joins another or ends are summed over subtrees.
std::vector<int> column_counts(const Pattern& graph, std::span<const int> parent,
                               std::span<const int> order) {
  std::vector<int> counts(graph.size());
  std::vector<int> last_entry(graph.size(), none);
  std::vector<int> above(graph.size());  // leads to the lowest ancestor that is not finished
  std::iota(above.begin(), above.end(), 0);
  const auto add_path = [&](int row, int column) {
    ++counts[column];
    int joint = std::exchange(last_entry[row], column);
    if (joint == none) return;
    while (above[joint] != joint) joint = above[joint] = above[above[joint]];
    --counts[joint];
  };

  for (const int column : order) {
    add_path(column, column);
    for (const int row : graph.row(column)) {
      if (last_entry[row] != row) add_path(row, column);
    }
    if (parent[column] == none) continue;
    counts[parent[column]] += counts[column] - 1;
    above[column] = parent[column];
  }
  return counts;
}

Elimination plan_in_order(Pivoting pivoting, const Pattern& graph, std::span<const int> order) {
  const std::vector<int> parent = elimination_tree(graph, order);
  Elimination plan{pivoting, postorder(parent, order), 0, 0};
  for (const double count : column_counts(graph, parent, plan.order)) {
    plan.fill += count;
    plan.flops += (count - 1) * (2 * count - 1);
  }
  return plan;
}

/// In A^T A, each row of A joins all its columns to each other. Joining them to the one that is
/// eliminated first gives the same factor, from no more edges than A has entries.
Pattern graph_of_columns(const Pattern& pattern, std::span<const int> order) {
  const std::vector<int> position = positions_in(order);
  std::vector<std::vector<int>> rows_led_by(pattern.size());
  for (int row = 0; row < pattern.size(); ++row) {
    if (pattern.row(row).empty()) continue;
    const int first = std::ranges::min(pattern.row(row), {}, [&](int i) { return position[i]; });
    rows_led_by[first].push_back(row);
  }
  Pattern stars;
  for (const std::vector<int>& rows : rows_led_by) {
    for (const int row : rows)
      std::ranges::copy(pattern.row(row), std::back_inserter(stars.columns));
    stars.end_row();
  }
  return undirected_graph(stars);
}

}  // namespace

std::vector<int> positions_in(std::span<const int> order) {
  std::vector<int> position(order.size());
  for (int k = 0; k < std::ssize(order); ++k) position[order[k]] = k;
  return position;
}

Elimination plan_elimination(const Pattern& pattern, Pivoting pivoting) {
  if (pivoting == Pivoting::partial) {
    const std::vector<int> order = column_minimum_degree(pattern);
    return plan_in_order(pivoting, graph_of_columns(pattern, order), order);
  }
  const Pattern graph = undirected_graph(pattern);
  Elimination best = plan_in_order(pivoting, graph, minimum_degree(graph));
  if (best.flops < flops_worth_dissecting * static_cast<double>(graph.columns.size())) return best;
  if (const auto order = nested_dissection(graph)) {
    Elimination dissected = plan_in_order(pivoting, graph, *order);
    if (dissected.flops < best.flops) return dissected;
  }
  return best;
}

}  // namespace sparsec
