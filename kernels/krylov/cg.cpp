#include "kernels/krylov/cg.hpp"

#include "kernels/krylov/close.hpp"

namespace sparsec::kernels {
namespace {

/// CG is sound for a negative definite matrix too, so the curvature need only keep its sign.
SPARSEC_PORTABLE Halt judge_curvature(double curvature, double before) {
  if (!is_finite(curvature)) return Halt::not_finite;
  const bool keeps_sign = (curvature > 0 && before >= 0) || (curvature < 0 && before <= 0);
  return keeps_sign ? Halt::running : Halt::indefinite;
}

SPARSEC_PORTABLE bool takes_step(const CgScalars& scalars, std::size_t k) {
  return !scalars.halts.of(k) &&
         judge_curvature(scalars.curvatures[k], scalars.states[k].curvature) == Halt::running;
}

}  // namespace

template <class T>
void CgResidual<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    CgSums sums{};
    if (!takes_step(v.scalars, k)) return sums;
    const auto alpha = static_cast<RealOf<T>>(v.scalars.states[k].rho / v.scalars.curvatures[k]);
    for (const std::size_t i : share) {
      const T r = v.r[k][i] - alpha * v.q[k][i];
      sums = sums +
             CgSums{real_product(r, precondition(v.inverse_diagonal, i, r)), squared_magnitude(r)};
      v.r[k][i] = r;
    }
    return sums;
  };
  reduce(backend, v.r.length(), update, v.sums);
}

template <class T>
void CgMeasure<T>::run(const Backend& backend, Views v) const {
  const auto measure = SPARSEC_LAMBDA(std::size_t k, Share share) {
    CgSums sums{};
    if (v.halts.of(k)) return sums;
    for (const std::size_t i : share) {
      sums = sums + CgSums{real_product(v.r[k][i], v.z[k][i]), squared_magnitude(v.r[k][i])};
    }
    return sums;
  };
  reduce(backend, v.r.length(), measure, v.sums);
}

template <class T>
void CgDirection<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (!takes_step(v.scalars, k)) return;
    const double rho = v.scalars.states[k].rho;
    const auto alpha = static_cast<RealOf<T>>(rho / v.scalars.curvatures[k]);
    const auto beta = static_cast<RealOf<T>>(v.sums[k].rho / rho);
    for (const std::size_t i : share) {
      const T p = v.p[k][i];
      const T z = precondition(v.inverse_diagonal, i, v.source[k][i]);
      v.x[k][i] += alpha * p;
      v.p[k][i] = z + beta * p;
    }
  };
  for_each_share(backend, v.x.count(), v.x.length(), update);
}

void CgClose::run(const Backend& backend, Views v) const {
  const auto close = SPARSEC_LAMBDA(std::size_t k)->Standing {
    const CgState before = v.states[k];
    const Halt halt = judge_curvature(v.curvatures[k], before.curvature);
    if (halt != Halt::running) return {0, halt};
    v.states[k] = {v.sums[k].rho, v.curvatures[k]};
    if (k == 0 && static_cast<std::size_t>(v.coefficient_count[0]) < v.coefficients.size()) {
      const std::int64_t at = v.coefficient_count[0]++;
      v.coefficients[at] = {(is_flexible ? v.sums[k].rho : before.rho) / v.curvatures[k], 0};
      if (!is_flexible || at > 0)
        v.coefficients[is_flexible ? at - 1 : at].beta = v.sums[k].rho / before.rho;
    }
    return {std::sqrt(v.sums[k].residual_square)};
  };
  close_iteration(backend, v.progress, close);
}

template <class T>
void FlexibleCgMeasure<T>::run(const Backend& backend, Views v) const {
  const auto measure = SPARSEC_LAMBDA(std::size_t k, Share share) {
    CgTurn turn{};
    if (v.halts.of(k)) return turn;
    for (const std::size_t i : share)
      turn = turn + CgTurn{real_product(v.r[k][i], v.z[k][i]), real_product(v.z[k][i], v.q[k][i])};
    return turn;
  };
  reduce(backend, v.r.length(), measure, v.turns);
}

template <class T>
void FlexibleCgDirection<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (v.halts.of(k)) return;
    const double curvature = v.states[k].curvature;
    const auto beta = static_cast<RealOf<T>>(curvature == 0 ? 0 : -v.turns[k].overlap / curvature);
    for (const std::size_t i : share) v.p[k][i] = v.z[k][i] + beta * v.p[k][i];
  };
  for_each_share(backend, v.p.count(), v.p.length(), update);
}

template <class T>
void FlexibleCgStep<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    CgSums sums{gives_rho && share.leads() ? v.turns[k].rho : 0, 0};
    if (!takes_step(v.scalars, k)) return sums;
    const auto alpha = static_cast<RealOf<T>>(v.turns[k].rho / v.scalars.curvatures[k]);
    for (const std::size_t i : share) {
      const T x = v.x[k][i] + alpha * v.p[k][i];
      const T r = v.r[k][i] - alpha * v.q[k][i];
      sums.residual_square += squared_magnitude(r);
      v.x[k][i] = x;
      v.r[k][i] = r;
    }
    return sums;
  };
  reduce(backend, v.r.length(), update, v.sums);
}

#define SPARSEC_INSTANTIATE(T)            \
  template struct FlexibleCgMeasure<T>;   \
  template struct FlexibleCgDirection<T>; \
  template struct FlexibleCgStep<T>;      \
  template struct CgResidual<T>;          \
  template struct CgMeasure<T>;           \
  template struct CgDirection<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
