// BiCGStab, after kernels/krylov/bicgstab.hpp.
#include "progress.cl"

typedef struct {
  Wide product;
  double square;
} DotAndSquare;

typedef struct {
  Halts halts;
  global const Wide* rhos;
  global const Wide* sigmas;
} BicgstabScalars;

INLINE void contribute_both(Sums sums, DotAndSquare sum) {
  const double members[4] = {MEMBERS(sum.product), sum.square};  // a complex one is padded
  contribute(sums, members, sizeof(sum) / sizeof(double));
}

INLINE Wide alpha_of(BicgstabScalars scalars) {
  return over(scalars.rhos[own_number()], scalars.sigmas[own_number()]);
}

INLINE bool takes_step(BicgstabScalars scalars) {
  return is_running(scalars.halts) && is_finite(alpha_of(scalars));
}

/// Zero if the half step has left no residual.
INLINE Wide omega_of(DotAndSquare slope) {
  return slope.square > 0 ? slope.product / slope.square : (Wide)0;
}

static void bicgstab_half_step(BicgstabScalars scalars, Vectors v, Vectors r) {
  if (!takes_step(scalars)) return;
  const T alpha = alpha_of(scalars);
  FOR_SHARE (i, r.length) own(r)[i] -= times(alpha, own(v)[i]);
}

static void bicgstab_measure(Halts halts, Vectors t, Vectors r, Sums sums) {
  DotAndSquare sum = {(Wide)0, 0};
  if (is_running(halts)) {
    FOR_SHARE (i, r.length) {
      sum.product += inner_product(own(t)[i], own(r)[i]);
      sum.square += squared_magnitude(own(t)[i]);
    }
  }
  contribute_both(sums, sum);
}

static void bicgstab_full_step(BicgstabScalars scalars, global const DotAndSquare* slopes,
                               Vectors shadow, Vectors y, Vectors z, Vectors t, Vectors x,
                               Vectors r, Sums sums) {
  DotAndSquare sum = {(Wide)0, 0};
  if (takes_step(scalars)) {
    const T alpha = alpha_of(scalars);
    const T omega = omega_of(slopes[own_number()]);
    FOR_SHARE (i, r.length) {
      const T next = own(r)[i] - times(omega, own(t)[i]);
      sum.product += inner_product(own(shadow)[i], next);
      sum.square += squared_magnitude(next);
      own(x)[i] += times(alpha, own(y)[i]) + times(omega, own(z)[i]);
      own(r)[i] = next;
    }
  }
  contribute_both(sums, sum);
}

static void bicgstab_direction(BicgstabScalars scalars, global const DotAndSquare* slopes,
                               global const DotAndSquare* sums, Vectors r, Vectors v, Vectors p) {
  if (!takes_step(scalars)) return;
  const size_t k = own_number();
  const Wide wide_omega = omega_of(slopes[k]);
  const T omega = wide_omega;
  const T beta = over(over(sums[k].product, scalars.sigmas[k]), wide_omega);
  FOR_SHARE (i, p.length) own(p)[i] = own(r)[i] + times(beta, own(p)[i] - times(omega, own(v)[i]));
}

static void bicgstab_close(double epsilon, global const Wide* sigmas,
                           global const DotAndSquare* slopes, global const DotAndSquare* sums,
                           global const double* shadow_norms, global Wide* rhos,
                           Progress progress) {
  for (size_t k = 0; k < progress.count; ++k) {
    if (!is_open(progress, k)) continue;
    const double norm = sqrt(sums[k].square);
    Halt halt = running;
    if (!is_finite(sigmas[k])) {
      halt = not_finite;
    } else if (!is_finite(over(rhos[k], sigmas[k]))) {
      halt = breakdown;
    } else {
      rhos[k] = sums[k].product;
      // A rho that is lost in rounding steers the next step no better than a zero would.
      const double noise = epsilon / 16 * shadow_norms[k] * norm;
      const bool is_stuck = magnitude(rhos[k]) <= noise || is_zero(omega_of(slopes[k]));
      if (is_stuck && norm > progress.tracks[k].goal) halt = breakdown;
    }
    follow(progress, k, (Standing){norm, halt});
  }
  end_iteration(progress);
}
