// The two things that METIS does for us. Both take undirected graphs, and give the same answer in
// every run. A build without METIS gives none.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sparse/partition/pattern.hpp"

namespace sparsec {

bool built_with_metis();

/// The part of each vertex, such that parts weigh about the same and few edges join them. There is
/// no answer if the graph has no edges, or only a few vertices for each part.
std::optional<std::vector<int>> partition_graph(const Pattern& graph, std::span<const int> weights,
                                                int parts);

/// The vertices in an order of elimination that makes little fill.
std::optional<std::vector<int>> nested_dissection(const Pattern& graph);

}  // namespace sparsec
