// Moving the rows of a system to the ranks that a partition has chosen. All ranks do it together.
#pragma once

#include <span>

#include "sparse/linear_system.hpp"
#include "sparse/partition/row_order.hpp"

namespace sparsec {

/// The rows keep their numbers.
template <class T>
void move_to_runs(const Communicator& comm, LinearSystem<T>& system,
                  std::span<MatrixRows<T>* const> companions, const Partition& runs);

/// Rows and columns are renumbered by rank, and within a rank keep their order.
template <class T>
RowOrder move_to_parts(const Communicator& comm, LinearSystem<T>& system,
                       std::span<MatrixRows<T>* const> companions,
                       std::span<const int> rank_of_block, int block_size);

}  // namespace sparsec
