#include "kernels/sparse/cg.hpp"

#include <cmath>

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

template <class T>
SPARSEC_PORTABLE T precondition(In<RealOf<T>> inverse_diagonal, std::size_t row, T r) {
  return inverse_diagonal.empty() ? r : inverse_diagonal[row] * r;
}

/// CG is sound for a negative definite matrix too, so the curvature need only keep its sign.
SPARSEC_PORTABLE CgStep plan_step(HaltFlag halt, const CgState& state, double curvature) {
  if (halt != cg_halt::running) return {state, curvature, halt};
  if (!std::isfinite(curvature)) return {state, curvature, cg_halt::not_finite};
  const bool keeps_sign =
      (curvature > 0 && state.last_curvature >= 0) || (curvature < 0 && state.last_curvature <= 0);
  return {state, curvature, keeps_sign ? cg_halt::running : cg_halt::indefinite};
}

}  // namespace

template <class T>
void CgStart<T>::run(const Backend& backend, Views v) const {
  const auto start = SPARSEC_LAMBDA(Share share) {
    double rho = 0;
    for (const std::size_t i : share) {
      v.p[i] = precondition(v.inverse_diagonal, i, v.r[i]);
      rho += real_product(v.r[i], v.p[i]);
    }
    return rho;
  };
  reduce<double>(backend, v.r.size(), start, SPARSEC_LAMBDA(double rho) { v.rho[0] = rho; });
}

template <class T>
void CgResidual<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(Share share) {
    const CgStep step = plan_step(v.halted[0], v.state[0], v.curvature[0]);
    if (share.leads()) v.step[0] = step;
    CgSums sums{};
    if (step.halt != cg_halt::running) return sums;
    const auto alpha = static_cast<RealOf<T>>(step.before.rho / step.curvature);
    for (const std::size_t i : share) {
      const T r = v.r[i] - alpha * v.q[i];
      const T z = precondition(v.inverse_diagonal, i, r);
      sums = sums + CgSums{real_product(r, z), squares_of(r, v.row_weights[i])};
      v.r[i] = r;
    }
    return sums;
  };
  reduce<CgSums>(
      backend, v.r.size(), update, SPARSEC_LAMBDA(const CgSums& total) { v.sums[0] = total; });
}

template <class T>
void CgDirection<T>::run(const Backend& backend, Views v) const {
  for_each_share(
      backend, v.x.size(), SPARSEC_LAMBDA(Share share) {
        const CgStep step = v.step[0];
        const CgSums sums = v.sums[0];
        if (step.halt != cg_halt::running || !std::isfinite(sums.rho)) {
          if (share.leads())
            v.halted[0] = step.halt != cg_halt::running ? step.halt : cg_halt::not_finite;
          return;
        }
        const CgState& before = step.before;
        const auto alpha = static_cast<RealOf<T>>(before.rho / step.curvature);
        const auto beta = static_cast<RealOf<T>>(sums.rho / before.rho);
        if (share.leads()) {
          const std::int64_t iteration = before.iteration + 1;
          v.state[0] = {iteration, sums.rho, step.curvature, before.goal};
          v.history[iteration % v.history.size()] = {alpha, beta, sums.squares.plain};
          if (sums.squares.plain <= before.goal.plain &&
              sums.squares.scaled <= before.goal.scaled) {
            v.halted[0] = cg_halt::small_residual;
          }
        }
        for (const std::size_t i : share) {
          const T p = v.p[i];
          const T z = precondition(v.inverse_diagonal, i, v.r[i]);
          v.x[i] += alpha * p;
          v.p[i] = z + beta * p;
        }
      });
}

template struct CgStart<float>;
template struct CgStart<double>;
template struct CgResidual<float>;
template struct CgResidual<double>;
template struct CgDirection<float>;
template struct CgDirection<double>;

}  // namespace sparsec::kernels
