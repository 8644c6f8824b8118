#include "kernels/vector/residual.hpp"

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

template <class T>
void FormResidual<T>::run(const Backend& backend, Views v) const {
  const auto subtract = SPARSEC_LAMBDA(Share share) {
    ResidualSquares sum{};
    for (const std::size_t i : share) {
      const T r = v.b[i] - v.r[i];
      sum = sum + squares_of(r, v.row_weights[i]);
      v.r[i] = r;
    }
    return sum;
  };
  reduce<ResidualSquares>(
      backend, v.r.size(), subtract,
      SPARSEC_LAMBDA(ResidualSquares total) { v.squares[0] = total; });
}

template struct FormResidual<float>;
template struct FormResidual<double>;

}  // namespace sparsec::kernels
