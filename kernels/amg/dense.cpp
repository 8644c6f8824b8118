#include "kernels/amg/dense.hpp"

#include "kernels/sparse/row_loops.hpp"

namespace sparsec::kernels {

template <class V>
void ScatterDense<V>::run(const Backend& backend, Views v) const {
  const CsrPattern& a = v.a.pattern;
  for_each_entry(
      backend, a, SPARSEC_LAMBDA(std::size_t row, LocalIndex entry) {
        v.dense[row * a.rows() + a.columns[entry]] = v.a.values[entry];
      });
}

template <class Wide>
void EliminateDense<Wide>::run(const Backend& backend, Views v) const {
  const auto eliminate = SPARSEC_LAMBDA(std::size_t row, Share share) {
    const In<Wide> pivot_row = v.before.subspan(pivot * size, size);
    const In<Wide> old = v.before.subspan(row * size, size);
    const Out<Wide> next = v.after.subspan(row * size, size);
    const Wide found = pivot_row[pivot];
    const bool is_sound = magnitude(found) > (real_part(found) < 0 ? 100 * noise : noise);
    const Wide inverse = is_sound ? Wide{1} / found : Wide{1};
    const Wide factor = row == pivot ? inverse : -old[pivot] * inverse;
    const double kept = row == pivot ? 0 : 1;
    for (const std::size_t j : share) next[j] = kept * old[j] + factor * pivot_row[j];
    for (const std::size_t j : share) {
      if (j == pivot) next[j] = factor;
    }
  };
  for_each_share(backend, size, size, eliminate);
}

template <class V>
void CompressDense<V>::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.starts.size(), SPARSEC_LAMBDA(std::size_t row) { v.starts[row] = row * size; });
  for_each(
      backend, v.values.size(), SPARSEC_LAMBDA(LocalIndex entry) {
        v.columns[entry] = entry % size;
        v.values[entry] = static_cast<V>(v.dense[entry]);
      });
}

#define SPARSEC_INSTANTIATE(V)     \
  template struct ScatterDense<V>; \
  template struct CompressDense<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)
template struct EliminateDense<double>;
template struct EliminateDense<Complex>;

}  // namespace sparsec::kernels
