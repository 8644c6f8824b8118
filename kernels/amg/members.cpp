#include "kernels/amg/members.hpp"

#include "kernels/primitives/loops.hpp"
#include "kernels/primitives/search.hpp"

namespace sparsec::kernels {

void SpreadToRows::run(const Backend& backend, Views v) const {
  const auto spread = SPARSEC_LAMBDA(std::size_t row) {
    const LocalIndex node = static_cast<LocalIndex>(row) / block;
    v.of_row[row] = v.of_node.empty() ? first_node + node : v.of_node[node];
  };
  for_each(backend, rows, spread);
}

void FlagForeign::run(const Backend& backend, Views v) const {
  const auto flag = SPARSEC_LAMBDA(std::size_t i) {
    v.flags[i] = v.aggregates[i] != no_aggregate && !own.holds(v.aggregates[i]) ? 1 : 0;
  };
  for_each(backend, v.flags.size(), flag);
}

void NumberLocally::run(const Backend& backend, Views v) const {
  const auto number = SPARSEC_LAMBDA(std::size_t i) {
    const GlobalIndex aggregate = v.aggregates[i];
    if (own.holds(aggregate)) {
      v.columns[i] = aggregate - own.first;
    } else {
      v.columns[i] =
          aggregate == no_aggregate ? no_column : own.count + count_below(v.halo, aggregate);
    }
  };
  for_each(backend, v.columns.size(), number);
}

void CountMembers::run(const Backend& backend, Views v) const {
  const auto count = SPARSEC_LAMBDA(std::size_t row) {
    v.lengths[row] = row + 1 < v.lengths.size() && v.columns[row] != no_column ? 1 : 0;
  };
  for_each(backend, v.lengths.size(), count);
}

void FillMembers::run(const Backend& backend, Views v) const {
  const auto fill = SPARSEC_LAMBDA(std::size_t row) {
    if (v.columns[row] == no_column) return;
    v.members.columns[v.members.starts[row]] = v.columns[row];
    v.members.values[v.members.starts[row]] = 1;
  };
  for_each(backend, v.members.starts.size() - 1, fill);
}

}  // namespace sparsec::kernels
