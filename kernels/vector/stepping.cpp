#include "kernels/vector/stepping.hpp"

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

template <class T>
void Rescale<T>::run(const Backend& backend, Views v) const {
  const auto rescale = SPARSEC_LAMBDA(std::size_t k, Share share) {
    const WideOf<T> factor = v.factors[k];
    const In<T> x = v.x[k];
    const Out<T> y = v.y[k];
    for (const std::size_t i : share) {
      const double weight = v.weights.empty() ? 1 : v.weights[i];
      y[i] = factor == WideOf<T>{} ? T{} : static_cast<T>(factor * (weight * x[i]));
    }
  };
  for_each_share(backend, v.y.count(), v.y.length(), rescale);
}

template <class T>
void Accumulate<T>::run(const Backend& backend, Views v) const {
  const auto add = SPARSEC_LAMBDA(std::size_t k, Share share) {
    const double length = dt;
    const In<T> rate = v.rate[k];
    const Out<T> u = v.u[k];
    const Out<T> carry = v.carry[k];
    for (const std::size_t i : share) {
      const T change = static_cast<T>(length * rate[i] + carry[i]);
      const T sum = u[i] + change;
      carry[i] = change - (sum - u[i]);
      u[i] = sum;
    }
  };
  for_each_share(backend, v.u.count(), v.u.length(), add);
}

#define SPARSEC_INSTANTIATE(T) \
  template struct Rescale<T>;  \
  template struct Accumulate<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
