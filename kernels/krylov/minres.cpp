#include "kernels/krylov/minres.hpp"

#include "kernels/krylov/close.hpp"

namespace sparsec::kernels {
namespace {

/// The new column of the tridiagonal matrix's triangular factor, and the state after it.
struct Rotation {
  double diagonal;
  double above;
  double two_above;
  MinresState next;
  Halt halt;
};

SPARSEC_PORTABLE Rotation rotate(const MinresState& s, double form, double square) {
  const double delta = form / s.gamma / s.gamma;
  const double gamma = std::sqrt(std::fabs(square));
  const double turned = s.cosine * delta - s.cosine_before * s.sine * s.gamma;
  const double diagonal = std::sqrt(turned * turned + gamma * gamma);
  const double sine = gamma / diagonal;
  Halt halt = diagonal > 0 ? Halt::running : Halt::breakdown;
  if (!is_finite(diagonal)) halt = Halt::not_finite;
  return {diagonal,
          s.sine * delta + s.cosine_before * s.cosine * s.gamma,
          s.sine_before * s.gamma,
          {gamma, -sine * s.eta, s.gamma, turned / diagonal, s.cosine, sine, s.sine},
          halt};
}

}  // namespace

template <class T>
void MinresLanczos<T>::run(const Backend& backend, Views v) const {
  const auto extend = SPARSEC_LAMBDA(std::size_t k, Share share) {
    double square = 0;
    if (v.scalars.halts.of(k)) return square;
    const MinresState& s = v.scalars.states[k];
    const auto of_q = static_cast<RealOf<T>>(1 / s.gamma);
    const auto of_v = static_cast<RealOf<T>>(v.scalars.forms[k] / s.gamma / s.gamma / s.gamma);
    const auto of_v_before = static_cast<RealOf<T>>(s.gamma / s.gamma_before);
    for (const std::size_t i : share) {
      const T now = v.v[k][i];
      const T next = of_q * v.q[k][i] - of_v * now - of_v_before * v.v_before[k][i];
      const T z = precondition(v.inverse_diagonal, i, next);
      v.v_before[k][i] = now;
      v.v[k][i] = next;
      v.q[k][i] = z;
      square += real_product(next, z);
    }
    return square;
  };
  reduce(backend, v.v.length(), extend, v.squares);
}

template <class T>
void MinresUpdate<T>::run(const Backend& backend, Views v) const {
  const auto update = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (v.scalars.halts.of(k)) return;
    const MinresState& s = v.scalars.states[k];
    const Rotation rotation = rotate(s, v.scalars.forms[k], v.squares[k]);
    if (rotation.halt != Halt::running) return;
    const auto of_z = static_cast<RealOf<T>>(1 / s.gamma / rotation.diagonal);
    const auto of_w = static_cast<RealOf<T>>(rotation.above / rotation.diagonal);
    const auto of_w_before = static_cast<RealOf<T>>(rotation.two_above / rotation.diagonal);
    const auto step = static_cast<RealOf<T>>(rotation.next.cosine * s.eta);
    for (const std::size_t i : share) {
      const T now = v.w[k][i];
      const T next = of_z * v.z[k][i] - of_w * now - of_w_before * v.w_before[k][i];
      const T x = v.x[k][i] + step * next;
      v.z[k][i] = v.q[k][i];
      v.w_before[k][i] = now;
      v.w[k][i] = next;
      v.x[k][i] = x;
    }
  };
  for_each_share(backend, v.x.count(), v.x.length(), update);
}

void MinresClose::run(const Backend& backend, Views v) const {
  const auto close = SPARSEC_LAMBDA(std::size_t k)->Standing {
    const Rotation rotation = rotate(v.states[k], v.forms[k], v.squares[k]);
    v.states[k] = rotation.next;
    return {std::fabs(rotation.next.eta), rotation.halt};
  };
  close_iteration(backend, v.progress, close);
}

#define SPARSEC_INSTANTIATE(T)      \
  template struct MinresLanczos<T>; \
  template struct MinresUpdate<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
