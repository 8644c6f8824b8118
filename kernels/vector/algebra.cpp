#include "kernels/vector/algebra.hpp"

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

template <class T>
void Axpby<T>::run(const Backend& backend, Views v) const {
  const auto combine = SPARSEC_LAMBDA(std::size_t k, Share share) {
    const In<T> x = v.x[k];
    const Out<T> z = v.z[k];
    const T a = alpha;
    const T b = beta;
    if (b == T{}) {
      for (const std::size_t i : share) z[i] = a * x[i];
      return;
    }
    const In<T> y = v.y[k];
    for (const std::size_t i : share) z[i] = a * x[i] + b * y[i];
  };
  for_each_share(backend, v.z.count(), v.z.length(), combine);
}

template <class T>
void ScaleRows<T>::run(const Backend& backend, Views v) const {
  const auto scale = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (v.halts.of(k)) return;
    const In<T> x = v.x[k];
    const Out<T> y = v.y[k];
    for (const std::size_t i : share) y[i] = v.factors.empty() ? x[i] : v.factors[i] * x[i];
  };
  for_each_share(backend, v.y.count(), v.y.length(), scale);
}

template <class T>
void Dot<T>::run(const Backend& backend, Views v) const {
  const auto sum_share = SPARSEC_LAMBDA(std::size_t k, Share share) {
    WideOf<T> sum{};
    if (v.halts.of(k)) return sum;
    for (const std::size_t i : share) sum += inner_product(v.x[k][i], v.y[k][i]);
    return sum;
  };
  reduce(backend, v.x.length(), sum_share, v.sums);
}

template <class T>
void RealDot<T>::run(const Backend& backend, Views v) const {
  const auto sum_share = SPARSEC_LAMBDA(std::size_t k, Share share) {
    double sum = 0;
    if (v.halts.of(k)) return sum;
    for (const std::size_t i : share) sum += real_product(v.x[k][i], v.y[k][i]);
    return sum;
  };
  reduce(backend, v.x.length(), sum_share, v.sums);
}

template <class T>
void SumSquares<T>::run(const Backend& backend, Views v) const {
  const auto sum_share = SPARSEC_LAMBDA(std::size_t k, Share share) {
    SafeSquares sum{};
    for (const std::size_t i : share) {
      const double weight = v.weights.empty() ? 1 : v.weights[i];
      sum.add(weight * real_part(v.x[k][i]));
      if (is_complex<T>) sum.add(weight * imaginary_part(v.x[k][i]));
    }
    return sum;
  };
  reduce(backend, v.x.length(), sum_share, v.sums);
}

#define SPARSEC_INSTANTIATE(T)  \
  template struct Axpby<T>;     \
  template struct ScaleRows<T>; \
  template struct Dot<T>;       \
  template struct RealDot<T>;   \
  template struct SumSquares<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
