#include "kernels/krylov/bicgstab.hpp"

#include <limits>

#include "kernels/krylov/close.hpp"

namespace sparsec::kernels {
namespace {

template <class T>
SPARSEC_PORTABLE bool takes_step(const BicgstabScalars<T>& scalars, std::size_t k) {
  return !scalars.halts.of(k) && is_finite(scalars.rhos[k] / scalars.sigmas[k]);
}

/// Zero if the half step has left no residual.
template <class T>
SPARSEC_PORTABLE WideOf<T> omega_of(const DotAndSquare<T>& slope) {
  return slope.square > 0 ? slope.dot / slope.square : WideOf<T>{};
}

}  // namespace

template <class T>
void BicgstabHalfStep<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (!takes_step(v.scalars, k)) return;
    const auto alpha = static_cast<T>(v.scalars.rhos[k] / v.scalars.sigmas[k]);
    for (const std::size_t i : share) v.r[k][i] -= alpha * v.v[k][i];
  };
  for_each_share(backend, v.r.count(), v.r.length(), update);
}

template <class T>
void BicgstabMeasure<T>::run(const Backend& backend, Views v) const {
  const auto measure = SPARSEC_LAMBDA(std::size_t k, Share share) {
    DotAndSquare<T> sum{};
    if (v.halts.of(k)) return sum;
    for (const std::size_t i : share) {
      sum =
          sum + DotAndSquare<T>{inner_product(v.t[k][i], v.r[k][i]), squared_magnitude(v.t[k][i])};
    }
    return sum;
  };
  reduce(backend, v.r.length(), measure, v.slopes);
}

template <class T>
void BicgstabFullStep<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    DotAndSquare<T> sum{};
    if (!takes_step(v.scalars, k)) return sum;
    const auto alpha = static_cast<T>(v.scalars.rhos[k] / v.scalars.sigmas[k]);
    const auto omega = static_cast<T>(omega_of(v.slopes[k]));
    for (const std::size_t i : share) {
      const T r = v.r[k][i] - omega * v.t[k][i];
      sum = sum + DotAndSquare<T>{inner_product(v.shadow[k][i], r), squared_magnitude(r)};
      v.x[k][i] += alpha * v.y[k][i] + omega * v.z[k][i];
      v.r[k][i] = r;
    }
    return sum;
  };
  reduce(backend, v.r.length(), update, v.sums);
}

template <class T>
void BicgstabDirection<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (!takes_step(v.scalars, k)) return;
    const WideOf<T> wide_omega = omega_of(v.slopes[k]);
    const auto omega = static_cast<T>(wide_omega);
    const auto beta = static_cast<T>(v.sums[k].dot / v.scalars.sigmas[k] / wide_omega);
    for (const std::size_t i : share)
      v.p[k][i] = v.r[k][i] + beta * (v.p[k][i] - omega * v.v[k][i]);
  };
  for_each_share(backend, v.p.count(), v.p.length(), update);
}

template <class T>
void BicgstabClose<T>::run(const Backend& backend, Views v) const {
  const auto close = SPARSEC_LAMBDA(std::size_t k)->Standing {
    if (!is_finite(v.sigmas[k])) return {0, Halt::not_finite};
    if (!is_finite(v.rhos[k] / v.sigmas[k])) return {0, Halt::breakdown};
    v.rhos[k] = v.sums[k].dot;
    const double norm = std::sqrt(v.sums[k].square);
    // A rho that is lost in rounding steers the next step no better than a zero would.
    const double noise = std::numeric_limits<RealOf<T>>::epsilon() / 16 * v.shadow_norms[k] * norm;
    const bool is_stuck = magnitude(v.rhos[k]) <= noise || omega_of(v.slopes[k]) == WideOf<T>{};
    return {norm, is_stuck && norm > v.progress.tracks[k].goal ? Halt::breakdown : Halt::running};
  };
  close_iteration(backend, v.progress, close);
}

#define SPARSEC_INSTANTIATE(T)          \
  template struct BicgstabHalfStep<T>;  \
  template struct BicgstabMeasure<T>;   \
  template struct BicgstabFullStep<T>;  \
  template struct BicgstabDirection<T>; \
  template struct BicgstabClose<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
