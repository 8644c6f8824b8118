#include "kernels/sparse/to_sell.hpp"

#include <algorithm>
#include <limits>

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

SPARSEC_PORTABLE In<LocalIndex> rows_of_slice(In<LocalIndex> order, std::size_t slice) {
  const std::size_t first = std::min(slice * slice_rows, order.size());
  return order.subspan(first, std::min(first + slice_rows, order.size()) - first);
}

struct ColumnRange {
  LocalIndex least = std::numeric_limits<LocalIndex>::max();
  LocalIndex greatest = 0;
};

SPARSEC_PORTABLE ColumnRange range_at(const CsrPattern& csr, In<LocalIndex> rows, LocalIndex step) {
  ColumnRange range;
  for (const LocalIndex row : rows) {
    if (step >= csr.length(row)) continue;
    const LocalIndex column = csr.columns[csr.row_starts[row] + step];
    range = {std::min(range.least, column), std::max(range.greatest, column)};
  }
  return range;
}

}  // namespace

void KeyRowsByLength::run(const Backend& backend, Views v) const {
  const auto key_row = SPARSEC_LAMBDA(std::size_t row) {
    const LocalIndex shortfall = lengths - 1 - std::min(v.csr.length(row), lengths - 1);
    v.keys[row] = row / sell_window * lengths + shortfall;
    v.order[row] = row;
  };
  for_each(backend, v.keys.size(), key_row);
}

void MeasureSlices::run(const Backend& backend, Views v) const {
  const auto measure = SPARSEC_LAMBDA(std::size_t slice) {
    const In<LocalIndex> rows = rows_of_slice(v.order, slice);
    LocalIndex steps = 0;
    for (const LocalIndex row : rows) steps = std::max(steps, v.csr.length(row));
    bool is_wide = false;
    for (LocalIndex step = 0; step < steps && !is_wide; ++step) {
      const ColumnRange range = range_at(v.csr, rows, step);
      is_wide = range.greatest - range.least > std::numeric_limits<std::uint16_t>::max();
    }
    v.steps[slice] = steps;
    v.high_steps[slice] = is_wide ? steps : 0;
  };
  for_each_heavy(backend, v.steps.size(), measure);
}

template <class T>
void FillSell<T>::run(const Backend& backend, Views v) const {
  const std::size_t slices = v.starts.size() - 1;
  const auto find_bases = SPARSEC_LAMBDA(std::size_t slice) {
    for (LocalIndex step = 0; step < v.starts[slice + 1] - v.starts[slice]; ++step) {
      v.bases[v.starts[slice] + step] =
          range_at(v.csr.pattern, rows_of_slice(v.order, slice), step).least;
    }
  };
  for_each_heavy(backend, slices, find_bases);

  const auto fill_row = SPARSEC_LAMBDA(std::size_t place) {
    const CsrPattern& csr = v.csr.pattern;
    const std::size_t slice = place / slice_rows;
    const std::size_t lane = place % slice_rows;
    const bool has_row = place < v.order.size();
    const LocalIndex row = has_row ? v.order[place] : 0;
    if (has_row) v.rows[place] = row % sell_window;
    const bool is_wide = v.high_starts[slice + 1] != v.high_starts[slice];
    for (LocalIndex k = 0; k < v.starts[slice + 1] - v.starts[slice]; ++k) {
      const std::size_t step = v.starts[slice] + k;
      const bool is_there = has_row && k < csr.length(row);
      const LocalIndex entry = csr.row_starts[row] + k;
      const LocalIndex offset = is_there ? csr.columns[entry] - v.bases[step] : 0;
      v.values[step * slice_rows + lane] = is_there ? v.csr.values[entry] : T{};
      v.low[step * slice_rows + lane] = static_cast<std::uint16_t>(offset);
      if (is_wide) v.high[(v.high_starts[slice] + k) * slice_rows + lane] = offset >> 16U;
    }
  };
  for_each(backend, slices * slice_rows, fill_row);
}

#define SPARSEC_INSTANTIATE(T) template struct FillSell<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
