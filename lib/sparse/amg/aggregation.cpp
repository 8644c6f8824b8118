#include "sparse/amg/aggregation.hpp"

#include "kernels/amg/members.hpp"
#include "sparse/amg/algebra.hpp"

namespace sparsec::amg {
namespace {

/// No two roots are within two steps of each other, and every node with a neighbour is within two
/// of a root.
template <class V>
Buffer<kernels::Claim> find_roots(const Team& team, const DeviceRows<V>& graph,
                                  const ColumnHalo& halo) {
  const auto& [comm, queue] = team;
  const auto pattern = graph.csr.pattern();
  Buffer<kernels::Claim> claims(graph.columns.count());
  Buffer<kernels::Claim> highest(claims.size());
  Buffer<LocalIndex> undecided(1);
  queue.submit(kernels::DrawClaims{graph.columns.first}, pattern, write(claims));
  for (bool is_first = true; is_first || comm.any(queue.fetch(undecided)[0] > 0);
       is_first = false) {
    halo.update(claims);
    queue.submit(kernels::RelayClaims{is_first}, pattern, read(claims),
                 is_first ? write(highest) : read_write(highest));
    halo.update(highest);
    queue.submit(kernels::SettleClaims{}, pattern, read(highest), read_write(claims),
                 write(undecided));
  }
  return claims;
}

std::vector<GlobalIndex> foreign_among(Queue& queue, const Buffer<GlobalIndex>& aggregates,
                                       kernels::OwnedRun own) {
  Buffer<LocalIndex> flags(aggregates.size());
  queue.submit(kernels::FlagForeign{own}, read(aggregates), write(flags));
  const Buffer<LocalIndex> places = compact(queue, flags);
  Buffer<GlobalIndex> foreign(places.size());
  queue.submit(kernels::Gather<GlobalIndex>{}, read(places), read(aggregates), write(foreign));
  const auto view = queue.fetch(foreign);
  return {view.begin(), view.end()};
}

/// A node's coupling to another is the squared norm of their block.
template <class V>
DeviceRows<float> node_graph(const Team& team, const DeviceRows<V>& matrix, unsigned block) {
  const auto& [comm, queue] = team;
  const std::size_t rows = matrix.csr.rows();
  Buffer<GlobalIndex> nodes(matrix.columns.count());
  queue.submit(kernels::SpreadToRows{rows, block, matrix.columns.first / block},
               read(Buffer<GlobalIndex>()), write(nodes));
  const DeviceRows<float> to_nodes =
      Membership(team, matrix.columns, std::move(nodes), comm.partition_of(rows / block))
          .matrix(queue, rows);
  DeviceRows<float> squares{
      matrix.columns,
      {matrix.csr.starts.share(), matrix.csr.columns.share(), Buffer<float>(matrix.csr.entries())}};
  queue.submit(kernels::SquareMagnitudes<V>{}, read(matrix.csr.values), write(squares.csr.values));
  auto graph = galerkin(team, transposed(team, to_nodes), squares, to_nodes);
  if (!graph) throw std::logic_error("a matrix has more blocks than entries");
  return std::move(*graph);
}

}  // namespace

template <class V>
DeviceRows<V> strong_part(const Team& team, const DeviceRows<V>& matrix,
                          kernels::StrengthRule::Measure measure, double threshold,
                          const Buffer<double>& mode) {
  const auto& [comm, queue] = team;
  const CsrArrays<V>& a = matrix.csr;
  const GlobalIndex mean_length =
      comm.sum<GlobalIndex>(a.entries()) / matrix.columns.partition.total();
  const kernels::StrengthRule rule{measure, static_cast<float>(threshold),
                                   static_cast<LocalIndex>(256 + 16 * mean_length)};
  Buffer<float> cuts(a.rows());
  Buffer<LocalIndex> lengths(a.rows() + 1);
  queue.submit(kernels::CountStrong<V>{rule}, a.view(), read(mode), write(cuts), write(lengths));
  auto strong = CsrArrays<V>::with_lengths(queue, lengths);
  if (strong.entries() == a.entries()) return matrix.share();
  queue.submit(kernels::FillStrong<V>{rule}, a.view(), read(mode), read(cuts), strong.room());
  return {matrix.columns, std::move(strong)};
}

template <class V>
Aggregates aggregate_rows(const Team& team, const DeviceRows<V>& strong) {
  Queue& queue = team.queue;
  const ColumnHalo halo(team, strong.columns);
  const Buffer<kernels::Claim> claims = find_roots(team, strong, halo);
  Buffer<LocalIndex> flags(strong.csr.rows());
  queue.submit(kernels::FlagRoots{}, read(claims), write(flags));
  const Offsets roots(queue, flags);
  Aggregates result{Buffer<GlobalIndex>(claims.size()),
                    team.comm.partition_of(queue.fetch(roots.total)[0])};
  queue.submit(kernels::NumberRoots{result.roots.begin(team.comm.rank())}, read(claims),
               read(roots.starts), write(result.of_row));

  Buffer<GlobalIndex> grown(claims.size());
  halo.update(result.of_row);
  queue.submit(kernels::JoinRoots{}, strong.csr.pattern(), read(result.of_row), write(grown));
  halo.update(grown);
  queue.submit(kernels::JoinAggregates<V>{}, strong.csr.view(), read(grown), write(result.of_row));
  return result;
}

template <class V>
Aggregates aggregate_blocks(const Team& team, const DeviceRows<V>& matrix, unsigned block,
                            double threshold) {
  const Aggregates of_nodes =
      aggregate_rows(team, strong_part(team, node_graph(team, matrix, block),
                                       kernels::StrengthRule::Measure::block_norm, threshold));
  Aggregates result{Buffer<GlobalIndex>(matrix.columns.count()), of_nodes.roots};
  team.queue.submit(kernels::SpreadToRows{matrix.csr.rows(), block, 0}, read(of_nodes.of_row),
                    write(result.of_row));
  return result;
}

Membership::Membership(const Team& team, const Columns& fine, Buffer<GlobalIndex> aggregates,
                       const Partition& owners)
    : columns(team.comm, owners), of_row(aggregates.size()) {
  Queue& queue = team.queue;
  const kernels::OwnedRun own{columns.first, columns.own};
  if (team.comm.size() > 1) {
    ColumnHalo(team, fine).update(aggregates);
    columns = {team.comm, owners, foreign_among(queue, aggregates, own)};
  }
  queue.submit(kernels::NumberLocally{own}, read(aggregates), read(buffer_of(queue, columns.halo)),
               write(of_row));
}

DeviceRows<float> Membership::matrix(Queue& queue, std::size_t rows) const {
  Buffer<LocalIndex> lengths(rows + 1);
  queue.submit(kernels::CountMembers{}, read(of_row), write(lengths));
  auto members = CsrArrays<float>::with_lengths(queue, lengths);
  queue.submit(kernels::FillMembers{}, read(of_row), members.room());
  return {columns, std::move(members)};
}

#define SPARSEC_INSTANTIATE(V)                                               \
  template DeviceRows<V> strong_part(const Team&, const DeviceRows<V>&,      \
                                     kernels::StrengthRule::Measure, double, \
                                     const Buffer<double>&);                 \
  template Aggregates aggregate_rows(const Team&, const DeviceRows<V>&);     \
  template Aggregates aggregate_blocks(const Team&, const DeviceRows<V>&, unsigned, double);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::amg
