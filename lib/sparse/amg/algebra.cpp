#include "sparse/amg/algebra.hpp"

#include "comm/exchange.hpp"
#include "core/local_limit.hpp"
#include "kernels/amg/galerkin.hpp"
#include "kernels/amg/transpose.hpp"

namespace sparsec::amg {
namespace {

/// Calls take(row, column, value) for each entry, on the host.
template <class V, class Take>
void visit_entries(Queue& queue, const CsrArrays<V>& csr, const Take& take) {
  const kernels::CsrPattern pattern{queue.fetch(csr.starts), queue.fetch(csr.columns)};
  const auto values = queue.fetch(csr.values);
  for (std::size_t row = 0; row < pattern.rows(); ++row) {
    for (const LocalIndex entry : pattern.entries_of(row))
      take(row, pattern.columns[entry], values[entry]);
  }
}

/// Of entries that are in the order of their rows. place_of(row) counts those from 0.
template <class V, class PlaceOf>
CsrArrays<V> compressed(Queue& queue, const std::vector<Entry<V>>& entries, const Columns& columns,
                        std::size_t rows, const PlaceOf& place_of) {
  std::vector<LocalIndex> starts(rows + 1);
  std::vector<LocalIndex> numbers;
  std::vector<V> values;
  for (const auto& [row, column, value] : entries) {
    ++starts[place_of(row) + 1];
    numbers.push_back(columns.local(column));
    values.push_back(value);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {buffer_of(queue, starts), buffer_of(queue, numbers), buffer_of(queue, values)};
}

/// The rows of `top`, and below them the halo rows of `rows`, whose entries are given in order.
template <class V>
DeviceRows<V> stack(const Team& team, const DeviceRows<V>& top, const Columns& rows,
                    const std::vector<Entry<V>>& entries) {
  if (rows.halo.empty()) return top.share();
  std::vector<GlobalIndex> used = top.columns.halo;
  for (const Entry<V>& entry : entries) used.push_back(entry.column);
  Columns columns(team.comm, top.columns.partition, std::move(used));

  Queue& queue = team.queue;
  const CsrArrays<V> bottom =
      compressed(queue, entries, columns, rows.halo.size(),
                 [&](GlobalIndex row) { return place_in_halo(rows.halo, row); });

  std::vector<LocalIndex> renumbered;
  renumbered.reserve(top.columns.halo.size());
  for (const GlobalIndex column : top.columns.halo) renumbered.push_back(columns.local(column));
  const std::size_t total = local_count(top.csr.entries() + entries.size(), "nonzeros");
  CsrArrays<V> all{Buffer<LocalIndex>(top.csr.rows() + bottom.starts.size()),
                   Buffer<LocalIndex>(total), Buffer<V>(total)};
  queue.submit(kernels::StackRows<V>{static_cast<LocalIndex>(columns.own)}, top.csr.view(),
               read(buffer_of(queue, renumbered)), bottom.view(), write(all.starts),
               write(all.columns), write(all.values));
  return {std::move(columns), std::move(all)};
}

template <class V>
CsrArrays<V> transposed_locally(Queue& queue, const CsrArrays<V>& csr, std::size_t columns) {
  CsrArrays<V> result{Buffer<LocalIndex>(columns + 1), Buffer<LocalIndex>(csr.entries()),
                      Buffer<V>(csr.entries())};
  Buffer<LocalIndex> spare(queue.worker() == Worker::cuda ? csr.entries() : 0);
  queue.submit(kernels::Transpose<V>{}, csr.view(), write(result.starts), write(result.columns),
               write(result.values), write(spare));
  return result;
}

}  // namespace

template <class V>
DeviceRows<V> with_halo_rows(const Team& team, const Columns& left, const DeviceRows<V>& matrix) {
  const auto& [comm, queue] = team;
  if (comm.size() == 1) return matrix.share();
  const HaloPlan plan(comm, left.partition, left.halo);
  const Buffer<LocalIndex> exported = buffer_of(queue, plan.exported);
  std::vector<Entry<V>> entries;
  std::vector<GlobalIndex> counts(comm.size());
  auto receiver = plan.receivers.begin();
  std::size_t first = 0;  // of the receiver's rows
  visit_entries(
      queue, part_of(queue, matrix.csr, {}, &exported),
      [&](std::size_t row, LocalIndex column, V value) {
        while (row >= first + receiver->count) first += receiver++->count;
        ++counts[receiver->rank];
        entries.push_back({left.global(plan.exported[row]), matrix.columns.global(column), value});
      });
  return stack(team, matrix, left, exchange<Entry<V>>(comm, entries, counts).records);
}

template <class V>
DeviceRows<V> transposed(const Team& team, const DeviceRows<V>& matrix) {
  const Communicator& comm = team.comm;
  const Columns& columns = matrix.columns;
  const Partition rows = comm.partition_of(matrix.csr.rows());
  SplitRows<V> parts(team.queue, matrix);
  std::vector<Entry<V>> entries;
  if (!parts.halo_rows.empty()) {
    const auto halo_rows = team.queue.fetch(parts.halo_rows);
    visit_entries(team.queue, parts.halo, [&](std::size_t row, LocalIndex column, V value) {
      entries.push_back({rows.begin(comm.rank()) + halo_rows[row], columns.halo[column], value});
    });
  }
  entries = redistribute(comm, std::move(entries), [&](const Entry<V>& entry) {
    return columns.partition.owner(entry.column);
  });

  std::vector<GlobalIndex> sources;
  sources.reserve(entries.size());
  for (const Entry<V>& entry : entries) sources.push_back(entry.row);
  Columns result(comm, rows, std::move(sources));
  const DeviceRows<V> in_own_columns =
      stack(team, {{comm, columns.partition}, std::move(parts.local)}, result, entries);
  return {std::move(result), transposed_locally(team.queue, in_own_columns.csr, columns.own)};
}

template <class V>
DeviceRows<V> moved(const Team& team, const DeviceRows<V>& matrix, const Partition& rows,
                    const Partition& columns) {
  const Communicator& comm = team.comm;
  const GlobalIndex first = comm.partition_of(matrix.csr.rows()).begin(comm.rank());
  std::vector<Entry<V>> entries;
  entries.reserve(matrix.csr.entries());
  visit_entries(team.queue, matrix.csr, [&](GlobalIndex row, LocalIndex column, V value) {
    entries.push_back({first + row, matrix.columns.global(column), value});
  });
  entries = redistribute(comm, std::move(entries),
                         [&](const Entry<V>& entry) { return rows.owner(entry.row); });
  std::vector<GlobalIndex> used(entries.size());
  std::ranges::transform(entries, used.begin(), &Entry<V>::column);
  const Columns numbering(comm, columns, std::move(used));
  return {numbering, compressed(team.queue, entries, numbering, rows.count(comm.rank()),
                                [&](GlobalIndex row) { return row - rows.begin(comm.rank()); })};
}

template <class V>
std::optional<DeviceRows<V>> galerkin(const Team& team, const DeviceRows<V>& r,
                                      const DeviceRows<V>& a, const DeviceRows<V>& p,
                                      unsigned alike, double most) {
  const auto& [comm, queue] = team;
  const DeviceRows<V> middle = with_halo_rows(team, r.columns, a);
  DeviceRows<V> right = with_halo_rows(team, middle.columns, p);
  const auto factors =
      group<kernels::GalerkinFactors<V>>(r.csr.view(), middle.csr.view(), right.csr.view());

  const auto most_here = static_cast<std::uint64_t>(std::min<double>(most, most_local_elements));
  std::vector<kernels::FinishedRows<V>> finished;
  Buffer<LocalIndex> lengths(r.csr.rows() + 1);
  Buffer<std::uint64_t> total(1);
  queue.submit(kernels::CountGalerkin<V>{right.columns.count(), alike, most_here, &finished},
               factors, write(lengths), write(total));
  const std::uint64_t entries = queue.fetch(total)[0];
  if (comm.any(entries > most_here) || static_cast<double>(comm.sum(entries)) > most)
    return std::nullopt;

  auto product = CsrArrays<V>::with_lengths(queue, lengths);
  queue.submit(kernels::FillGalerkin<V>{&finished}, factors, product.room());
  if (entries == 0) right.columns.halo.clear();
  return DeviceRows<V>{std::move(right.columns), std::move(product)};
}

#define SPARSEC_INSTANTIATE(V)                                                               \
  template DeviceRows<V> with_halo_rows(const Team&, const Columns&, const DeviceRows<V>&);  \
  template DeviceRows<V> moved(const Team&, const DeviceRows<V>&, const Partition&,          \
                               const Partition&);                                            \
  template DeviceRows<V> transposed(const Team&, const DeviceRows<V>&);                      \
  template std::optional<DeviceRows<V>> galerkin(const Team&, const DeviceRows<V>&,          \
                                                 const DeviceRows<V>&, const DeviceRows<V>&, \
                                                 unsigned, double);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::amg
