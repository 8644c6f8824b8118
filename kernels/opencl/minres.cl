// MINRES, after kernels/krylov/minres.hpp.
#include "progress.cl"

typedef struct {
  double gamma;
  double eta;
  double gamma_before;
  double cosine;
  double cosine_before;
  double sine;
  double sine_before;
} MinresState;

typedef struct {
  Halts halts;
  global const MinresState* states;
  global const double* forms;
} MinresScalars;

/// The new column of the tridiagonal matrix's triangular factor, and the state after it.
typedef struct {
  double diagonal;
  double above;
  double two_above;
  MinresState next;
  Halt halt;
} Rotation;

INLINE Rotation rotation_of(MinresState s, double form, double square) {
  const double delta = form / s.gamma / s.gamma;
  const double gamma = sqrt(fabs(square));
  const double turned = s.cosine * delta - s.cosine_before * s.sine * s.gamma;
  const double diagonal = sqrt(turned * turned + gamma * gamma);
  const double sine = gamma / diagonal;
  Halt halt = diagonal > 0 ? running : breakdown;
  if (!isfinite(diagonal)) halt = not_finite;
  return (Rotation){diagonal,
                    s.sine * delta + s.cosine_before * s.cosine * s.gamma,
                    s.sine_before * s.gamma,
                    {gamma, -sine * s.eta, s.gamma, turned / diagonal, s.cosine, sine, s.sine},
                    halt};
}

static void minres_lanczos(MinresScalars scalars, global const T* inverse_diagonal, Vectors q,
                           Vectors v, Vectors v_before, Sums sums) {
  double square = 0;
  if (is_running(scalars.halts)) {
    const MinresState s = scalars.states[own_number()];
    const Real of_q = 1 / s.gamma;
    const Real of_v = scalars.forms[own_number()] / s.gamma / s.gamma / s.gamma;
    const Real of_v_before = s.gamma / s.gamma_before;
    FOR_SHARE (i, v.length) {
      const T now = own(v)[i];
      const T next = of_q * own(q)[i] - of_v * now - of_v_before * own(v_before)[i];
      const T z = precondition(inverse_diagonal, i, next);
      own(v_before)[i] = now;
      own(v)[i] = next;
      own(q)[i] = z;
      square += real_product(next, z);
    }
  }
  contribute_number(sums, square);
}

static void minres_update(MinresScalars scalars, global const double* squares, Vectors q, Vectors z,
                          Vectors w, Vectors w_before, Vectors x) {
  if (!is_running(scalars.halts)) return;
  const MinresState s = scalars.states[own_number()];
  const Rotation rotation = rotation_of(s, scalars.forms[own_number()], squares[own_number()]);
  if (rotation.halt != running) return;
  const Real of_z = 1 / s.gamma / rotation.diagonal;
  const Real of_w = rotation.above / rotation.diagonal;
  const Real of_w_before = rotation.two_above / rotation.diagonal;
  const Real length = rotation.next.cosine * s.eta;
  FOR_SHARE (i, x.length) {
    const T now = own(w)[i];
    const T next = of_z * own(z)[i] - of_w * now - of_w_before * own(w_before)[i];
    const T moved = own(x)[i] + length * next;
    own(z)[i] = own(q)[i];
    own(w_before)[i] = now;
    own(w)[i] = next;
    own(x)[i] = moved;
  }
}

static void minres_close(global const double* forms, global const double* squares,
                         global MinresState* states, Progress progress) {
  for (size_t k = 0; k < progress.count; ++k) {
    if (!is_open(progress, k)) continue;
    const Rotation rotation = rotation_of(states[k], forms[k], squares[k]);
    states[k] = rotation.next;
    follow(progress, k, (Standing){fabs(rotation.next.eta), rotation.halt});
  }
  end_iteration(progress);
}
