#include "kernels/amg/spectrum.hpp"

#include "core/random.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

template <class V>
void BoundSpectrum<V>::run(const Backend& backend, Views v) const {
  const auto bound = SPARSEC_LAMBDA(Share share) {
    const auto unit_of = [&](std::size_t column) {
      double size = 0;
      for (unsigned m = 0; m < width; ++m) size += std::fabs(v.modes[column * width + m]);
      return size > 0 ? size : 1;
    };
    Greatest<double> greatest{};
    for (const std::size_t row : share) {
      double sum = 0;
      for (const LocalIndex entry : v.a.pattern.entries_of(row))
        sum +=
            magnitude(v.a.values[entry]) * (width == 0 ? 1 : unit_of(v.a.pattern.columns[entry]));
      greatest = greatest + Greatest<double>{width == 0 ? sum : sum / unit_of(row)};
    }
    return greatest;
  };
  reduce<Greatest<double>>(
      backend, v.a.pattern.rows(), bound,
      SPARSEC_LAMBDA(Greatest<double> greatest) { v.bound[0] = greatest.value; });
}

template <class V>
void FillNoise<V>::run(const Backend& backend, Views v) const {
  const auto fill = SPARSEC_LAMBDA(std::size_t i) {
    const auto bits = static_cast<std::int32_t>(RandomStream::bits_for(first_row + i, 1) >> 32U);
    v.x[i] = 0x1p-31F * static_cast<float>(bits);
  };
  for_each(backend, v.x.size(), fill);
}

#define SPARSEC_INSTANTIATE(V)      \
  template struct BoundSpectrum<V>; \
  template struct FillNoise<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
