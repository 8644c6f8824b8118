// Stands in for metis.cpp in a build without METIS.
#include "sparse/partition/metis.hpp"

namespace sparsec {

bool built_with_metis() { return false; }

std::optional<std::vector<int>> partition_graph(const Pattern& /*graph*/,
                                                std::span<const int> /*weights*/, int /*parts*/) {
  return {};
}

std::optional<std::vector<int>> nested_dissection(const Pattern& /*graph*/) { return {}; }

}  // namespace sparsec
