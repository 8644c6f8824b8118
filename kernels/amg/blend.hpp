// The one kernel of a multigrid cycle: a product that is blended with vectors on its way out. It is
// a step of smoothing, a residual, a restriction or a correction.
#pragma once

#include "kernels/sparse/csr.hpp"
#include "kernels/sparse/slices.hpp"

namespace sparsec::kernels {

/// y = of_product A x + of_b b + of_x x + of_y y. A vector whose weight is 0 is not read.
template <class Real>
struct BlendWeights {
  Real of_product = 1;
  Real of_b = 0;
  Real of_x = 0;
  Real of_y = 0;
};

template <class V>
struct BlendOperands {
  BlendWeights<RealOf<V>> weights;
  In<V> x;
  In<V> b;
  Out<V> y;

  /// All but the product.
  SPARSEC_PORTABLE V rest(std::size_t row) const {
    V sum{};
    if (weights.of_b != 0) sum += weights.of_b * b[row];
    if (weights.of_x != 0) sum += weights.of_x * x[row];
    if (weights.of_y != 0) sum += weights.of_y * y[row];
    return sum;
  }
};

template <class V>
void blend(const Cpu& cpu, const DiaView<V>& a, const BlendOperands<V>& v);
template <class V>
void blend(const Cuda& cuda, const DiaView<V>& a, const BlendOperands<V>& v);
template <class V>
void blend(const Cpu& cpu, const CsrView<V>& a, const BlendOperands<V>& v);
template <class V>
void blend(const Cuda& cuda, const CsrView<V>& a, const BlendOperands<V>& v);

template <class V, class MatrixView>
struct Blend {
  static constexpr const char* name = "blend";

  struct Views {
    MatrixView matrix;
    BlendOperands<V> operands;
  };
  template <class Context>
  void run(const Context& context, const Views& v) const
    requires requires { blend(context, v.matrix, v.operands); }
  {
    blend(context, v.matrix, v.operands);
  }
};

}  // namespace sparsec::kernels
