// Conjugate gradients, after kernels/krylov/cg.hpp.
#include "progress.cl"

typedef struct {
  double rho;
  double curvature;
} CgState;

typedef struct {
  double rho;
  double residual_square;
} CgSums;

typedef struct {
  double alpha;
  double beta;
} CgCoefficients;

typedef struct {
  Halts halts;
  global const CgState* states;
  global const double* curvatures;
} CgScalars;

INLINE Halt judge_curvature(double curvature, double before) {
  if (!isfinite(curvature)) return not_finite;
  const bool keeps_sign = (curvature > 0 && before >= 0) || (curvature < 0 && before <= 0);
  return keeps_sign ? running : indefinite;
}

INLINE bool takes_step(CgScalars scalars) {
  const size_t k = own_number();
  return is_running(scalars.halts) &&
         judge_curvature(scalars.curvatures[k], scalars.states[k].curvature) == running;
}

INLINE Real alpha_of(CgScalars scalars) {
  return scalars.states[own_number()].rho / scalars.curvatures[own_number()];
}

static void cg_residual(CgScalars scalars, global const T* inverse_diagonal, Vectors q, Vectors r,
                        Sums sums) {
  CgSums sum = {0, 0};
  if (takes_step(scalars)) {
    const Real alpha = alpha_of(scalars);
    FOR_SHARE (i, r.length) {
      const T next = own(r)[i] - alpha * own(q)[i];
      sum.rho += real_product(next, precondition(inverse_diagonal, i, next));
      sum.residual_square += squared_magnitude(next);
      own(r)[i] = next;
    }
  }
  const double members[] = {sum.rho, sum.residual_square};
  contribute(sums, members, 2);
}

static void cg_measure(Halts halts, Vectors r, Vectors z, Sums sums) {
  CgSums sum = {0, 0};
  if (is_running(halts)) {
    FOR_SHARE (i, r.length) {
      sum.rho += real_product(own(r)[i], own(z)[i]);
      sum.residual_square += squared_magnitude(own(r)[i]);
    }
  }
  const double members[] = {sum.rho, sum.residual_square};
  contribute(sums, members, 2);
}

static void cg_direction(CgScalars scalars, global const CgSums* sums,
                         global const T* inverse_diagonal, Vectors source, Vectors x, Vectors p) {
  if (!takes_step(scalars)) return;
  const Real alpha = alpha_of(scalars);
  const Real beta = sums[own_number()].rho / scalars.states[own_number()].rho;
  FOR_SHARE (i, x.length) {
    const T direction = own(p)[i];
    const T z = precondition(inverse_diagonal, i, own(source)[i]);
    own(x)[i] += alpha * direction;
    own(p)[i] = z + beta * direction;
  }
}

/// The coefficients of the first right-hand side, while there is room.
typedef struct {
  global CgCoefficients* list;
  ulong room;
  global long* count;
} CgRecord;

INLINE void note_step(CgRecord record, bool is_flexible, double rho_before, double rho,
                      double curvature) {
  if (record.count[0] >= record.room) return;
  const long at = record.count[0]++;
  record.list[at] = (CgCoefficients){(is_flexible ? rho : rho_before) / curvature, 0};
  if (!is_flexible || at > 0) record.list[is_flexible ? at - 1 : at].beta = rho / rho_before;
}

static void cg_close(uint is_flexible, global const double* curvatures, global const CgSums* sums,
                     global CgState* states, CgRecord record, Progress progress) {
  for (size_t k = 0; k < progress.count; ++k) {
    if (!is_open(progress, k)) continue;
    const CgState before = states[k];
    const Halt halt = judge_curvature(curvatures[k], before.curvature);
    if (halt == running) {
      states[k] = (CgState){sums[k].rho, curvatures[k]};
      if (k == 0) note_step(record, is_flexible, before.rho, sums[k].rho, curvatures[k]);
    }
    follow(progress, k, (Standing){sqrt(sums[k].residual_square), halt});
  }
  end_iteration(progress);
}
