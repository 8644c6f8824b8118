#include "kernels/amg/scaling.hpp"

#include "kernels/sparse/row_loops.hpp"

namespace sparsec::kernels {
namespace {

template <class T>
SPARSEC_PORTABLE T diagonal_of(const CsrView<T>& a, std::size_t row) {
  for (const LocalIndex entry : a.pattern.entries_of(row)) {
    if (a.pattern.columns[entry] == row) return a.values[entry];
  }
  return {};
}

}  // namespace

template <class T, class V>
void FindUnitFactors<T, V>::run(const Backend& backend, Views v) const {
  const auto find = SPARSEC_LAMBDA(Share share) {
    Greatest<double> inverse{};
    for (const std::size_t row : share) {
      const WideOf<T> diagonal = diagonal_of(v.a, row);
      const double size = magnitude(diagonal);
      const double reciprocal = size > 0 ? 1 / size : 0;
      const auto factor = static_cast<V>(conjugate(diagonal) * reciprocal * std::sqrt(reciprocal));
      RealOf<V> terms = 0;
      if (!v.restriction.values.empty()) {
        for (const LocalIndex entry : v.restriction.pattern.entries_of(row))
          terms += squared_magnitude(v.restriction.values[entry]);
      }
      v.factors[row] = size > negligible * terms ? factor : V{};
      inverse = inverse + Greatest<double>{terms * reciprocal};
    }
    return inverse;
  };
  reduce<Greatest<double>>(
      backend, v.a.pattern.rows(), find,
      SPARSEC_LAMBDA(Greatest<double> inverse) { v.least[0] = 1 / inverse.value; });
}

template <class T, class V>
void ScaleEntries<T, V>::run(const Backend& backend, Views v) const {
  const bool has_diagonal = !v.left.empty() && !v.right.empty();
  const auto scale = SPARSEC_LAMBDA(std::size_t row, LocalIndex entry) {
    const LocalIndex column = v.a.pattern.columns[entry];
    T value = v.a.values[entry];
    if (!v.left.empty()) value = T{v.left[row]} * value;
    if (!v.right.empty()) value = value * magnitude(v.right[column]);
    v.scaled[entry] = has_diagonal && column == row ? V{1} : static_cast<V>(value);
  };
  for_each_entry(backend, v.a.pattern, scale);
}

template <class V>
void ScaleModes<V>::run(const Backend& backend, Views v) const {
  const auto scale = SPARSEC_LAMBDA(std::size_t row) {
    const double factor = magnitude(v.factors[row]);
    const unsigned unknown = static_cast<LocalIndex>(row) % width;
    for (unsigned m = 0; m < width; ++m) {
      const double constant = m == unknown ? 1 : 0;
      const double mode = v.given.empty() ? constant : v.given[row * width + m];
      v.modes[row * width + m] = factor > 0 ? mode / factor : 0;
    }
  };
  for_each(backend, v.factors.size(), scale);
}

template <class T, class V>
void EnterCycle<T, V>::run(const Backend& backend, Views v) const {
  const In<T> r = v.r[k];
  const auto enter = SPARSEC_LAMBDA(std::size_t i) {
    const V factor = by_magnitudes ? V{magnitude(v.factors[i])} : v.factors[i];
    v.b[i] = static_cast<V>(T{factor} * r[i]);
  };
  for_each(backend, r.size(), enter);
}

template <class T, class V>
void LeaveCycle<T, V>::run(const Backend& backend, Views v) const {
  const Out<T> z = v.z[k];
  for_each(
      backend, z.size(),
      SPARSEC_LAMBDA(std::size_t i) { z[i] = T{v.x[i]} * magnitude(v.factors[i]); });
}

#define SPARSEC_INSTANTIATE_CYCLE(T, V)  \
  template struct FindUnitFactors<T, V>; \
  template struct ScaleEntries<T, V>;    \
  template struct EnterCycle<T, V>;      \
  template struct LeaveCycle<T, V>;
SPARSEC_FOR_EACH_CYCLE(SPARSEC_INSTANTIATE_CYCLE)

#define SPARSEC_INSTANTIATE(V) template struct ScaleModes<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
