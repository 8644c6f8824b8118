#include "kernels/sparse/panels.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"
#include "kernels/primitives/search.hpp"

namespace sparsec::kernels {
namespace {

SPARSEC_PORTABLE LocalIndex entries_left_of(const CsrPattern& csr, std::size_t row,
                                            std::size_t column) {
  const In<LocalIndex> columns = csr.columns_of(row);
  return count_leading(columns.size(), [&](std::size_t k) { return columns[k] < column; });
}

}  // namespace

void CountFarEntries::run(const Backend& backend, Views v) const {
  const auto count = SPARSEC_LAMBDA(std::size_t /*k*/, Share share) {
    std::size_t far = 0;
    for (const std::size_t row : share) {
      far += entries_left_of(v.csr, row, row - std::min<std::size_t>(row, reach)) +
             v.csr.length(row) - entries_left_of(v.csr, row, row + reach + 1);
    }
    return far;
  };
  reduce(backend, v.csr.rows(), count, v.count);
}

void MeasurePanels::run(const Backend& backend, Views v) const {
  const auto measure = SPARSEC_LAMBDA(std::size_t tall_row) {
    const std::size_t row = tall_row % v.csr.rows();
    const std::size_t left = tall_row / v.csr.rows() * width;
    v.lengths[tall_row] =
        entries_left_of(v.csr, row, left + width) - entries_left_of(v.csr, row, left);
  };
  for_each(backend, v.lengths.size(), measure);
}

template <class T>
void FillPanels<T>::run(const Backend& backend, Views v) const {
  const std::size_t rows = v.csr.pattern.rows();
  // By entries, since one row may hold most of them.
  const auto fill = SPARSEC_LAMBDA(std::size_t place) {
    const std::size_t tall_row = count_below<LocalIndex>(v.starts, place + 1) - 1;
    std::size_t entry = v.csr.pattern.row_starts[tall_row % rows] + (place - v.starts[tall_row]);
    for (std::size_t above = tall_row % rows; above < tall_row; above += rows)
      entry += v.starts[above + 1] - v.starts[above];
    v.columns[place] = v.csr.pattern.columns[entry];
    v.values[place] = v.csr.values[entry];
  };
  for_each(backend, v.columns.size(), fill);
}

template <class T>
void SumPanels<T>::run(const Backend& backend, Views v) const {
  const auto sum_rows = SPARSEC_LAMBDA(std::size_t k, Share share) {
    const auto& [halts, x, y, forms] = v.operands;
    double form = 0;
    if (halts.all()) return form;
    for (const std::size_t row : share) {
      T sum{};
      for (std::size_t part = row; part < v.parts.length(); part += y.length())
        sum += v.parts[k][part];
      y[k][row] = sum;
      if (!forms.empty()) form += real_product(x[k][row], sum);
    }
    return form;
  };
  const auto finish = SPARSEC_LAMBDA(std::size_t k, double form) {
    if (!v.operands.form.empty()) v.operands.form[k] = form;
  };
  reduce<double>(backend, v.parts.count(), v.operands.y.length(), sum_rows, finish);
}

#define SPARSEC_INSTANTIATE(T)   \
  template struct FillPanels<T>; \
  template struct SumPanels<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
