#include "sparse/amg/coarsening.hpp"

#include <limits>

#include "comm/exchange.hpp"
#include "kernels/amg/prolongator.hpp"
#include "sparse/amg/aggregation.hpp"
#include "sparse/amg/algebra.hpp"

namespace sparsec::amg {
namespace {

/// With fewer rows than this, a rank spends more time on messages than on products.
constexpr GlobalIndex least_rows_per_rank = 2000;

/// A level that keeps more of the rows is not worth its cost.
constexpr double most_rows_kept = 0.8;

/// A coarse matrix may have so many times the entries of the fine one.
constexpr double most_fill = 3;

/// Fewer owners, spaced evenly, unless all ranks have enough of these rows. Nodes stay whole.
std::optional<Partition> fewer_owners(GlobalIndex rows, int ranks, unsigned block) {
  const GlobalIndex busy = std::max<GlobalIndex>(1, rows / least_rows_per_rank);
  if (busy >= ranks) return std::nullopt;
  const Partition nodes = Partition::even(rows / block, static_cast<int>(busy));
  std::vector<GlobalIndex> counts(ranks);
  for (int k = 0; k < busy; ++k) counts[k * GlobalIndex{ranks} / busy] = nodes.count(k) * block;
  return Partition(counts);
}

/// Each aggregate becomes `width` unknowns.
Columns widened(const Communicator& comm, const Columns& aggregates, unsigned width) {
  std::vector<GlobalIndex> halo;
  for (const GlobalIndex aggregate : aggregates.halo) {
    for (unsigned m = 0; m < width; ++m) halo.push_back(aggregate * width + m);
  }
  return {comm, comm.partition_of(aggregates.own * width), std::move(halo)};
}

/// The records of the own columns, followed by those of the halo.
template <class T>
Buffer<T> extended(const Team& team, const Columns& columns, const Buffer<T>& records,
                   unsigned width) {
  if (team.comm.size() == 1) return records.share();
  Buffer<T> all(columns.count() * width);
  team.queue.submit(kernels::CopyStart<T>{columns.own * width}, read(records), write(all));
  ColumnHalo(team, columns).update(all, width);
  return all;
}

/// The tentative prolongator Q, with its rows for the halo too.
struct Tentative {
  Membership membership;
  Buffer<double> q;
  Modes coarse_modes;

  /// `modes` run on into the halo.
  Tentative(const Team& team, const Columns& fine, Aggregates aggregates, Modes modes)
      : membership(team, fine, std::move(aggregates.of_row), aggregates.roots) {
    Queue& queue = team.queue;
    const unsigned width = modes.width;
    const DeviceRows<float> members = transposed(team, membership.matrix(queue, fine.own));
    Buffer<double> triangles(membership.columns.count() * width * width);
    queue.submit(kernels::FactorModes{width}, members.csr.pattern(),
                 read(extended(team, members.columns, modes.values, width)), write(triangles));
    ColumnHalo(team, membership.columns).update(triangles, width * width);
    q = std::move(modes.values);
    queue.submit(kernels::OrthonormaliseModes{width}, read(membership.of_row), read(triangles),
                 read_write(q));
    coarse_modes = {std::move(triangles), width, width};
  }

  /// (I - weight A) Q
  template <class V>
  DeviceRows<V> smoothed(const Team& team, const CsrArrays<V>& a, double weight) const {
    const kernels::Smoothing smoothing{coarse_modes.width, weight};
    Buffer<LocalIndex> lengths(a.rows() + 1);
    team.queue.submit(kernels::CountProlongator{smoothing}, a.pattern(), read(membership.of_row),
                      write(lengths));
    auto p = CsrArrays<V>::with_lengths(team.queue, lengths);
    team.queue.submit(kernels::FillProlongator<V>{smoothing}, a.view(), read(membership.of_row),
                      read(q), p.room());
    return {widened(team.comm, membership.columns, smoothing.width), std::move(p)};
  }
};

template <class V>
void scale_in_place(Queue& queue, CsrArrays<V>& csr, const Buffer<V>& left,
                    const Buffer<V>& right) {
  queue.submit(kernels::ScaleEntries<V, V>{}, csr.view(), read(left), read(right),
               read_write(csr.values));
}

/// Hands a coarse level to fewer ranks.
template <class V>
void move_level(const Team& team, const Partition& owners, DeviceRows<V>& p, DeviceRows<V>& r,
                DeviceRows<V>& product, Modes& modes) {
  const Columns& before = product.columns;
  std::vector<GlobalIndex> counts(team.comm.size());
  for (std::size_t row = 0; row < before.own; ++row)
    counts[owners.owner(before.global(row))] += modes.width;
  const auto own_modes = team.queue.fetch(modes.values).first(before.own * modes.width);
  modes.values = buffer_of(team.queue, exchange(team.comm, own_modes, counts).records);

  const Partition fine = r.columns.partition;
  p = moved(team, p, fine, owners);
  r = moved(team, r, owners, fine);
  product = moved(team, product, owners, owners);
}

/// Scales the coarse matrix, and has P and R follow.
template <class V>
Coarsened<V> finish(const Team& team, DeviceRows<V> p, DeviceRows<V> r, DeviceRows<V> product,
                    Modes modes) {
  if (const auto owners =
          fewer_owners(product.columns.partition.total(), team.comm.size(), modes.block))
    move_level(team, *owners, p, r, product, modes);
  Problem<V> coarse = with_unit_diagonal<V>(team, std::move(product), std::move(modes), r.csr);
  scale_in_place(team.queue, p.csr, {}, extended(team, p.columns, coarse.factors, 1));
  scale_in_place(team.queue, r.csr, coarse.factors, {});
  return {std::move(p), std::move(r), std::move(coarse)};
}

}  // namespace

template <class V, class T>
Problem<V> with_unit_diagonal(const Team& team, DeviceRows<T> matrix, Modes modes,
                              const CsrArrays<V>& restriction) {
  Queue& queue = team.queue;
  CsrArrays<T>& a = matrix.csr;
  Buffer<V> factors(matrix.columns.count());
  Buffer<double> least(1);
  constexpr double negligible = 8 * std::numeric_limits<RealOf<V>>::epsilon();
  queue.submit(kernels::FindUnitFactors<T, V>{negligible}, a.view(), restriction.view(),
               write(factors), write(least));
  ColumnHalo(team, matrix.columns).update(factors);
  Buffer<V> values(a.entries());
  queue.submit(kernels::ScaleEntries<T, V>{}, a.view(), read(factors), read(factors),
               write(values));
  factors.resize(a.rows());
  modes.divide(queue, factors);
  modes.values = extended(team, matrix.columns, modes.values, modes.width);
  return {
      {std::move(matrix.columns), {std::move(a.starts), std::move(a.columns), std::move(values)}},
      std::move(modes),
      std::move(factors),
      team.comm.min(queue.fetch(least)[0])};
}

template <class V>
Coarsening<V> coarsen(const Team& team, Problem<V> fine, const CoarseningRules& rules) {
  using enum kernels::StrengthRule::Measure;
  const DeviceRows<V>& a = fine.matrix;
  Modes& modes = fine.modes;

  // Dropping weak couplings keeps P sparse, but lumping them can spare only one mode.
  const bool is_scalar = modes.block == 1 && modes.width == 1;
  std::optional<DeviceRows<V>> strong;
  if (modes.block == 1) {
    strong = strong_part(team, a, is_scalar && !is_complex<V> ? pull : size, rules.strength,
                         is_scalar ? modes.values.share() : Buffer<double>());
  }
  Aggregates aggregates = strong ? aggregate_rows(team, *strong)
                                 : aggregate_blocks(team, a, modes.block, rules.strength);
  const auto coarse_rows = static_cast<double>(aggregates.roots.total() * modes.width);
  if (coarse_rows == 0) return {};
  if (coarse_rows > most_rows_kept * static_cast<double>(a.columns.partition.total()))
    return {.has_stalled = true};

  Tentative tentative(team, a.columns, std::move(aggregates), std::move(modes));
  const double most_entries = most_fill * team.comm.sum<double>(a.csr.entries()) + 1e5;
  // Without smoothing, there is next to no fill.
  for (const double weight : {4.0 / 3 / rules.radius, 0.0}) {
    DeviceRows<V> p = tentative.smoothed(team, (strong && is_scalar ? *strong : a).csr, weight);
    // Where convection rules, a smoothed restriction would make the coarse levels unstable.
    DeviceRows<V> r =
        transposed(team, rules.is_hermitian ? p.share() : tentative.smoothed(team, a.csr, 0));
    if (auto product = galerkin(team, r, a, p, tentative.coarse_modes.width, most_entries)) {
      return {finish(team, std::move(p), std::move(r), std::move(*product),
                     std::move(tentative.coarse_modes))};
    }
  }
  return {.has_stalled = true};
}

#define SPARSEC_INSTANTIATE_CYCLE(T, V) \
  template Problem<V> with_unit_diagonal(const Team&, DeviceRows<T>, Modes, const CsrArrays<V>&);
SPARSEC_FOR_EACH_CYCLE(SPARSEC_INSTANTIATE_CYCLE)
#undef SPARSEC_INSTANTIATE_CYCLE

#define SPARSEC_INSTANTIATE(V) \
  template Coarsening<V> coarsen(const Team&, Problem<V>, const CoarseningRules&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::amg
