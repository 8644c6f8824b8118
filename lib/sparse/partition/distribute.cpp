#include "sparse/partition/distribute.hpp"

#include "core/text.hpp"
#include "sparse/partition/graph_parts.hpp"
#include "sparse/partition/metis.hpp"
#include "sparse/partition/move_rows.hpp"
#include "sparse/partition/row_runs.hpp"

namespace sparsec {

namespace {

// METIS takes as long as a hundred products, while all other ranks wait. So it is asked unbidden
// only for graphs of moderate size, and only if the halo is a real part of the work.
constexpr GlobalIndex most_edges_unbidden = 10'000'000;
/// Below this, latency is all that a message costs.
constexpr GlobalIndex least_halo_per_rank = 1000;
constexpr GlobalIndex least_halo_percent = 10;  // of all entries
constexpr GlobalIndex least_halo_gain = 2;

bool within_graph_limits(GlobalIndex rows, GlobalIndex nonzeros) {
  return rows <= graph_row_limit && nonzeros <= graph_nonzero_limit;
}

std::optional<GraphParts> parts_that_pay(const Communicator& comm, const PatternRows& rows,
                                         int block_size, Log& log) {
  const GlobalIndex nonzeros = comm.sum(std::ssize(rows.columns));
  if (!built_with_metis() || !within_graph_limits(rows.total_rows, nonzeros) ||
      nonzeros / block_size / block_size > most_edges_unbidden) {
    return {};
  }
  const HaloSize halo = measure_halo(comm, rows, block_size);
  if (halo.values < least_halo_per_rank * comm.size() ||
      100 * halo.entries < least_halo_percent * nonzeros) {
    return {};
  }
  std::optional<GraphParts> parts = find_graph_parts(comm, rows, block_size, Graphs::like_meshes);
  if (!parts || least_halo_gain * parts->halo_values > halo.values) return {};
  log.note("partitioned by the matrix's graph, which cuts the halo from {} to {}",
           counted(halo.values, "value"), counted(parts->halo_values, "value"));
  return parts;
}

std::optional<GraphParts> choose_parts(const Communicator& comm, const PatternRows& rows,
                                       const PartitionOptions& options, Log& log) {
  if (comm.size() == 1 || options.method == PartitionOptions::Method::rows) return {};
  if (options.method == PartitionOptions::Method::graph) {
    return find_graph_parts(comm, rows, options.block_size, Graphs::all);
  }
  return parts_that_pay(comm, rows, options.block_size, log);
}

}  // namespace

void require_graph_partition(GlobalIndex rows, GlobalIndex nonzeros, int ranks) {
  if (!built_with_metis()) {
    throw input_error(
        "matrix.partition = \"graph\" needs METIS, which this build lacks; use \"rows\", or "
        "install METIS and build again");
  }
  if (ranks > 1 && !within_graph_limits(rows, nonzeros)) {
    throw input_error(
        "matrix.partition = \"graph\" gathers the graph on one rank, and is limited to {} and {}; "
        "this matrix has {} and {}. Use \"rows\"",
        counted(graph_row_limit, "row"), counted(graph_nonzero_limit, "nonzero"),
        counted(rows, "row"), counted(nonzeros, "nonzero"));
  }
}

template <class T>
RowOrder distribute(const Communicator& comm, LinearSystem<T>& system,
                    const PartitionOptions& options, Log& log,
                    std::span<MatrixRows<std::type_identity_t<T>>* const> companions) {
  const MatrixRows<T>& matrix = system.matrix;
  const bool graph_is_asked = options.method == PartitionOptions::Method::graph;
  if (graph_is_asked) {
    require_graph_partition(matrix.partition.total(), comm.sum(std::ssize(matrix.columns)),
                            comm.size());
  }
  if (const auto runs = better_runs(comm, PatternRows(matrix), options.block_size)) {
    move_to_runs(comm, system, companions, *runs);
  }
  if (const auto parts = choose_parts(comm, PatternRows(matrix), options, log)) {
    return move_to_parts(comm, system, companions, parts->rank_of_block, options.block_size);
  }
  return {matrix.first_row, matrix.size(), graph_is_asked};
}

#define SPARSEC_INSTANTIATE(T)                                                                 \
  template RowOrder distribute(const Communicator&, LinearSystem<T>&, const PartitionOptions&, \
                               Log&, std::span<MatrixRows<T>* const>);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
