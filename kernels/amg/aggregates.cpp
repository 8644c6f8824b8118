#include "kernels/amg/aggregates.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "kernels/amg/hash.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

/// Neither `no_root` nor `root`, in one comparison.
SPARSEC_PORTABLE bool is_open(Claim claim) { return claim - 1 < root - 1; }

/// A choice by masks is sure to take no branch.
SPARSEC_PORTABLE Claim all_bits_if(bool condition) { return -static_cast<Claim>(condition); }

template <class Number>
SPARSEC_PORTABLE Number highest_around(const CsrPattern& graph, std::size_t node,
                                       In<Number> numbers) {
  Number highest = numbers[node];
  // Two at a time from both ends, since one that is met twice does no harm.
  const LocalIndex* low = graph.columns.data() + graph.row_starts[node];
  const LocalIndex* high = graph.columns.data() + graph.row_starts[node + 1];
  while (low < high) highest = std::max(highest, std::max(numbers[*low++], numbers[*--high]));
  return highest;
}

template <class V>
SPARSEC_PORTABLE GlobalIndex closest_aggregate(const CsrView<V>& graph, std::size_t node,
                                               In<GlobalIndex> aggregates) {
  // Neighbours in a row often share their aggregate, and then make one candidate.
  constexpr unsigned most_candidates = 16;
  GlobalIndex candidates[most_candidates + 1];
  float sizes[most_candidates + 1];
  unsigned count = 0;
  GlobalIndex last = no_aggregate;
  float run = 0;
  for (const LocalIndex entry : graph.pattern.entries_of(node)) {
    const GlobalIndex aggregate = aggregates[graph.pattern.columns[entry]];
    const auto is_there = static_cast<unsigned>(aggregate != no_aggregate);
    const unsigned is_new = is_there & static_cast<unsigned>(aggregate != last);
    last += is_new * (aggregate - last);
    run = static_cast<float>(1 - is_new) * run +
          static_cast<float>(is_there) * static_cast<float>(magnitude(graph.values[entry]));
    count = std::min(count + is_new, +most_candidates);
    candidates[count] = last;
    sizes[count] = run;
  }
  GlobalIndex best = no_aggregate;
  float most = 0;
  for (unsigned k = 1; k <= count; ++k) {
    float sum = 0;
    for (unsigned j = 1; j <= count; ++j)
      sum += static_cast<float>(candidates[j] == candidates[k]) * sizes[j];
    // Ties are common, and neither rounding nor the order of the entries should break them.
    const LocalIndex luck = fibonacci_hash(static_cast<LocalIndex>(candidates[k])) >> 24U;
    sum *= 1 + 0x1p-14F * static_cast<float>(luck);
    best = sum > most ? candidates[k] : best;
    most = std::max(sum, most);
  }
  return best;
}

}  // namespace

void DrawClaims::run(const Backend& backend, Views v) const {
  const auto draw = SPARSEC_LAMBDA(std::size_t node) {
    const auto hash = static_cast<Claim>(RandomStream::bits_for(first_node + node, 0) >> 33U);
    v.claims[node] = v.graph.length(node) > 1 ? hash + 1 : no_root;
  };
  for_each(backend, v.graph.rows(), draw);
}

void RelayClaims::run(const Backend& backend, Views v) const {
  const auto relay = SPARSEC_LAMBDA(Share share) {
    for_each_where(
        share, [&](std::size_t node) { return is_first_round || is_open(v.highest[node]); },
        [&](std::size_t node) { v.highest[node] = highest_around(v.graph, node, v.claims); });
  };
  for_each_share(backend, v.graph.rows(), relay);
}

void SettleClaims::run(const Backend& backend, Views v) const {
  const auto settle = SPARSEC_LAMBDA(Share share) {
    LocalIndex undecided = 0;
    const auto decide = [&](std::size_t node) {
      const Claim own = v.claims[node];
      const Claim highest = highest_around(v.graph, node, v.highest);
      const Claim claim = (own | all_bits_if(highest == own)) & all_bits_if(highest != root);
      v.claims[node] = claim;
      undecided += is_open(claim) ? 1 : 0;
    };
    for_each_where(share, [&](std::size_t node) { return is_open(v.claims[node]); }, decide);
    return undecided;
  };
  reduce<LocalIndex>(
      backend, v.graph.rows(), settle,
      SPARSEC_LAMBDA(LocalIndex undecided) { v.undecided[0] = undecided; });
}

void FlagRoots::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.flags.size(),
      SPARSEC_LAMBDA(std::size_t node) { v.flags[node] = v.claims[node] == root ? 1 : 0; });
}

void NumberRoots::run(const Backend& backend, Views v) const {
  const auto number = SPARSEC_LAMBDA(std::size_t node) {
    const GlobalIndex next = first_aggregate + v.roots_before[node];
    v.aggregates[node] = v.claims[node] == root ? next : no_aggregate;
  };
  for_each(backend, v.roots_before.size(), number);
}

void JoinRoots::run(const Backend& backend, Views v) const {
  const auto join = SPARSEC_LAMBDA(std::size_t node) {
    const GlobalIndex near = highest_around(v.graph, node, v.before);
    v.after[node] = v.before[node] != no_aggregate ? v.before[node] : near;
  };
  for_each(backend, v.graph.rows(), join);
}

template <class V>
void JoinAggregates<V>::run(const Backend& backend, Views v) const {
  const auto join = SPARSEC_LAMBDA(Share share) {
    for (const std::size_t node : share) v.after[node] = v.before[node];
    for_each_where(
        share, [&](std::size_t node) { return v.before[node] == no_aggregate; },
        [&](std::size_t node) { v.after[node] = closest_aggregate(v.graph, node, v.before); });
  };
  for_each_share(backend, v.graph.pattern.rows(), join);
}

#define SPARSEC_INSTANTIATE(V) template struct JoinAggregates<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
