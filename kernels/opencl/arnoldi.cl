// The small dense part of GMRES, after kernels/krylov/arnoldi.hpp.
#include "scalar.cl"

/// One basis vector's part of a TileProducts.
typedef struct {
  Wide with_w;
  Wide with_newest;
} Products;

/// The projected problems of all right-hand sides.
typedef struct {
  ulong restart;
  global long* steps;
  global Wide* dense;
  ulong dense_size;  ///< of one
} GmresState;

typedef struct {
  size_t m;
  global Wide* gram;
  global Wide* factor;
  global Wide* cosines;
  global Wide* sines;
  global Wide* y;
  global Wide* g;
} Arnoldi;

INLINE Arnoldi arnoldi_of(GmresState state, size_t k) {
  const size_t m = state.restart;
  global Wide* const gram = state.dense + k * state.dense_size;
  global Wide* const cosines = gram + 2 * m * m;
  return (Arnoldi){m, gram, gram + m * m, cosines, cosines + m, cosines + 2 * m, cosines + 3 * m};
}

/// Element i of the Hessenberg column of step j: c + (I - V^H V) c, with c = V^H w.
INLINE void project(Arnoldi a, size_t i, size_t j, global const Products* products) {
  Wide h = 2 * products[i].with_w;
  for (size_t l = 0; l <= j; ++l) {
    const size_t row = min(i, l);
    const size_t column = max(i, l);
    const Wide upper = column == j ? products[row].with_newest : a.gram[column * a.m + row];
    h -= times(i <= l ? upper : conjugate(upper), products[l].with_w);
  }
  a.factor[j * a.m + i] = h;
  a.gram[j * a.m + i] = products[i].with_newest;
}

/// Makes column j triangular, given the element below its diagonal. False if it is singular.
INLINE bool rotate_column(Arnoldi a, size_t j, double below) {
  global Wide* const h = a.factor + j * a.m;
  Wide carried = h[0];
  for (size_t i = 0; i < j; ++i) {
    const Wide next = h[i + 1];
    h[i] = inner_product(a.cosines[i], carried) + times(a.sines[i], next);
    carried = times(a.cosines[i], next) - times(a.sines[i], carried);
  }
  const double size = sqrt(squared_magnitude(carried) + below * below);
  if (size == 0) return false;
  h[j] = from_real(size);
  a.cosines[j] = carried / size;
  a.sines[j] = from_real(below / size);
  a.g[j + 1] = times(-a.sines[j], a.g[j]);
  a.g[j] = inner_product(a.cosines[j], a.g[j]);
  return true;
}

/// The y that minimises the residual after so many steps.
INLINE void solve(Arnoldi a, size_t steps) {
  for (size_t i = steps; i-- > 0;) {
    Wide sum = a.g[i];
    for (size_t j = i + 1; j < steps; ++j) sum -= times(a.factor[j * a.m + i], a.y[j]);
    a.y[i] = sum / real_part(a.factor[i * a.m + i]);
  }
}
