// Decides which rank works on which rows of a system, and moves them there.
#pragma once

#include <span>
#include <type_traits>

#include "core/log.hpp"
#include "sparse/linear_system.hpp"
#include "sparse/partition/row_order.hpp"

namespace sparsec {

struct PartitionOptions {
  enum class Method {
    automatic,  ///< rows, unless their halo is large and the graph's is at most half of it
    rows,       ///< runs of consecutive rows, balanced by nonzeros
    graph,      ///< parts that METIS finds; rows and columns are renumbered alike
  };

  Method method = Method::automatic;
  int block_size = 1;  ///< rows that stay together: ranks begin at multiples of it
};

/// One rank holds the whole graph, so its size is limited.
constexpr GlobalIndex graph_row_limit = 10'000'000;
constexpr GlobalIndex graph_nonzero_limit = 50'000'000;

/// Throws the error with which `distribute` would refuse the graph method, if there is one.
void require_graph_partition(GlobalIndex rows, GlobalIndex nonzeros, int ranks);

/// Takes a system in the input's order, split in any way. Its vectors have the rows of the matrix,
/// and move with them. So do the `companions`: other matrices that are split alike.
template <class T>
RowOrder distribute(const Communicator& comm, LinearSystem<T>& system,
                    const PartitionOptions& options, Log& log,
                    std::span<MatrixRows<std::type_identity_t<T>>* const> companions = {});

}  // namespace sparsec
