// The force laws of kernels/gravity/pair-inl.hpp. LAW is a SofteningKernel.
#include "frame.cl"

// Every fused multiply-add is spelt out. If the compiler added its own, it could round the
// accelerations differently with and without the potential.
#pragma OPENCL FP_CONTRACT OFF

enum { plummer, spline, additive };

/// What a law makes of 1 / r^3 and 1 / r.
typedef struct {
  Real force;
  Real depth;
} Strength;

#if TAKES_PTX && !defined(SINGLE)

/// The hardware gives 20 bits; two terms of the series in the defect e give the rest.
INLINE Strength newtonian(Real s) {
  Real y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(s));
  const Real y2 = y * y;
  const Real e = fma(-s, y2, 1.0);
  const Real force = y2 * y * fma(fma(1.875, e, 1.5), e, 1.0);
  return (Strength){force, force * s};
}

INLINE Real inverse_root(Real s) {
  Real y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(s));
  const Real e = fma(-s, y * y, 1.0);
  return fma(y * e, fma(0.375, e, 0.5), y);
}

INLINE Real reciprocal(Real x) {
  Real y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  const Real e = fma(-x, y, 1.0);
  return fma(y, fma(e, e, e), y);
}

#else

// The native_ functions promise no accuracy. These two instructions are good to two units in the
// last place.
#if TAKES_PTX
INLINE Real inverse_root(Real s) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(s));
  return s;
}
INLINE Real reciprocal(Real x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#else
INLINE Real inverse_root(Real s) { return rsqrt(s); }
INLINE Real reciprocal(Real x) { return 1 / x; }
#endif

INLINE Strength newtonian(Real s) {
  const Real y = inverse_root(s);
  return (Strength){y * y * y, y};
}

#endif

/// A law maps s = r^2 + floor to a Strength.
typedef struct {
  Real floor;
  Real softening;
  Real core;  ///< the square of the spline's radius h
  Real per_h;
} Law;

INLINE Law law_of(double eps) {
  // It keeps r = s / sqrt(s) finite for bodies that coincide, and is too small to matter otherwise.
  const double tiny_square = sizeof(Real) == sizeof(float) ? 1e-30 : 1e-200;
  return (Law){LAW == plummer ? eps * eps : tiny_square, eps, 2.8 * eps * 2.8 * eps,
               1 / (2.8 * eps)};
}

/// All of a law but the spline's core.
INLINE Strength outer_strength(Law law, Real s) {
  if (LAW == additive) {
    const Real distance = fma(s, inverse_root(s), law.softening);
    const Real inverse = reciprocal(distance);
    const Real squared = inverse * inverse;
    return (Strength){squared * inverse, squared * fma((Real)-0.5, law.softening, distance)};
  }
  const Strength newton = newtonian(s);
  const bool is_inside = LAW == spline && s < law.core;
  return (Strength){is_inside ? 0 : newton.force, is_inside ? 0 : newton.depth};
}

/// Coefficients from the constant term up.
INLINE Real cubic(Real u, Real c0, Real c1, Real c2, Real c3) {
  return fma(fma(fma(c3, u, c2), u, c1), u, c0);
}

INLINE Real quintic(Real u, Real c0, Real c1, Real c2, Real c3, Real c4, Real c5) {
  return fma(fma(cubic(u, c2, c3, c4, c5), u, c1), u, c0);
}

/// The cubic spline of Monaghan and Lattanzio (1985) within its core, and nothing outside.
INLINE Strength inner_strength(Law law, Real s) {
  const Real per_r = inverse_root(s);
  const Real u = s * per_r * law.per_h;
  const Real per_h3 = law.per_h * law.per_h * law.per_h;
  const Real tail = (Real)(-1.0 / 15) * per_r;
  const bool is_central = u < (Real)0.5;
  const Real force =
      is_central ? per_h3 * cubic(u, 32.0 / 3, 0, -38.4, 32)
                 : fma(per_h3, cubic(u, 64.0 / 3, -48, 38.4, -32.0 / 3), tail * per_r * per_r);
  const Real depth = is_central
                         ? law.per_h * quintic(u, 2.8, 0, -16.0 / 3, 0, 9.6, -6.4)
                         : fma(law.per_h, quintic(u, 3.2, 0, -32.0 / 3, 16, -9.6, 32.0 / 15), tail);
  return (Strength){s < law.core ? force : 0, s < law.core ? depth : 0};
}
