// Partitioning by the graph of a matrix, and judging whether that pays. The rows of each rank must
// begin at a block. All ranks call these functions together, and get the same answers.
#pragma once

#include <optional>
#include <vector>

#include "sparse/partition/pattern.hpp"

namespace sparsec {

/// Summed over the ranks. A block that a rank needs at all counts in full.
struct HaloSize {
  GlobalIndex values;   ///< that travel for one product
  GlobalIndex entries;  ///< that multiply them
};

HaloSize measure_halo(const Communicator& comm, const PatternRows& rows, int block_size);

struct GraphParts {
  /// For every block of the matrix. A last block that is cut short goes to the last rank, so that
  /// the others still begin at multiples of the block size once they are renumbered.
  std::vector<int> rank_of_block;
  GlobalIndex halo_values;
};

/// Which graphs to divide. METIS is slowest on those that are unlike meshes, and gains least.
enum class Graphs { all, like_meshes };

/// Gathers the graph of blocks on the root. There is no answer if it is too small to be divided,
/// or not one of `graphs`.
std::optional<GraphParts> find_graph_parts(const Communicator& comm, const PatternRows& rows,
                                           int block_size, Graphs graphs);

}  // namespace sparsec
