#include "kernels/sparse/parts.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

void CountPart::run(const Backend& backend, Views v) const {
  const auto count = SPARSEC_LAMBDA(std::size_t i) {
    LocalIndex length = 0;
    if (i + 1 < v.lengths.size()) {
      for (const LocalIndex column : v.csr.columns_of(v.rows[i]))
        length += span.holds(column) ? 1 : 0;
    }
    v.lengths[i] = std::min(length, most);
  };
  for_each(backend, v.lengths.size(), count);
}

template <class T>
void FillPart<T>::run(const Backend& backend, Views v) const {
  const auto fill = SPARSEC_LAMBDA(std::size_t i) {
    LocalIndex next = v.part.starts[i];
    for (const LocalIndex entry : v.csr.pattern.entries_of(v.rows[i])) {
      const LocalIndex column = v.csr.pattern.columns[entry];
      if (!span.holds(column)) continue;
      v.part.columns[next] = column - span.first;
      v.part.values[next++] = v.csr.values[entry];
    }
  };
  for_each(backend, v.part.starts.size() - 1, fill);
}

template <class T>
void StackRows<T>::run(const Backend& backend, Views v) const {
  const std::size_t top_rows = v.top.pattern.rows();
  const std::size_t top_entries = v.top.values.size();
  const auto set_start = SPARSEC_LAMBDA(std::size_t row) {
    v.starts[row] = row < top_rows ? v.top.pattern.row_starts[row]
                                   : top_entries + v.bottom.pattern.row_starts[row - top_rows];
  };
  for_each(backend, v.starts.size(), set_start);

  const auto set_entry = SPARSEC_LAMBDA(std::size_t entry) {
    if (entry < top_entries) {
      const LocalIndex column = v.top.pattern.columns[entry];
      v.columns[entry] = column < own ? column : v.renumbered[column - own];
      v.values[entry] = v.top.values[entry];
    } else {
      v.columns[entry] = v.bottom.pattern.columns[entry - top_entries];
      v.values[entry] = v.bottom.values[entry - top_entries];
    }
  };
  for_each(backend, v.columns.size(), set_entry);
}

void FindLongestRow::run(const Backend& backend, Views v) const {
  const auto find = SPARSEC_LAMBDA(Share share) {
    Greatest<LocalIndex> longest{};
    for (const std::size_t row : share) longest = longest + Greatest<LocalIndex>{v.csr.length(row)};
    return longest;
  };
  reduce<Greatest<LocalIndex>>(
      backend, v.csr.rows(), find,
      SPARSEC_LAMBDA(Greatest<LocalIndex> longest) { v.length[0] = longest.value; });
}

#define SPARSEC_INSTANTIATE(T) \
  template struct FillPart<T>; \
  template struct StackRows<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
