// The scalar type T, by which of SINGLE, DOUBLE and COMPLEX is defined, after core/scalar.hpp.
// Sums, differences and products with a real number need no help. `Wide` is the type of long sums.
#include "loops.cl"

#ifdef COMPLEX

typedef double2 T;
typedef double Real;
typedef double2 Wide;

/// The doubles of a Wide, for a list.
#define MEMBERS(a) (a).x, (a).y

INLINE Wide from_real(double a) { return (Wide)(a, 0); }
INLINE double real_part(Wide a) { return a.x; }
INLINE double magnitude(Wide a) { return hypot(a.x, a.y); }
INLINE bool is_zero(Wide a) { return a.x == 0 && a.y == 0; }
INLINE bool is_finite(Wide a) { return isfinite(a.x) && isfinite(a.y); }
INLINE Wide conjugate(Wide a) { return (Wide)(a.x, -a.y); }
INLINE double real_product(Wide a, Wide b) { return a.x * b.x + a.y * b.y; }
INLINE Wide times(Wide a, Wide b) { return (Wide)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

/// The divisor is brought near 1 first, so that its square neither overflows nor vanishes.
INLINE Wide over(Wide a, Wide b) {
  const double size = fabs(b.x) + fabs(b.y);
  const Wide unit = conjugate(b) / size;
  return times(a / size, unit) / real_product(unit, unit);
}

#else

#ifdef SINGLE
typedef float T;
#else
typedef double T;
#endif
typedef T Real;
typedef double Wide;

#define MEMBERS(a) (a)
#define times(a, b) ((a) * (b))  // in the precision of its arguments

INLINE Wide from_real(double a) { return a; }
INLINE double real_part(Wide a) { return a; }
INLINE double magnitude(Wide a) { return fabs(a); }
INLINE bool is_zero(Wide a) { return a == 0; }
INLINE bool is_finite(Wide a) { return isfinite(a); }
INLINE Wide conjugate(Wide a) { return a; }
INLINE double real_product(Wide a, Wide b) { return a * b; }
INLINE Wide over(Wide a, Wide b) { return a / b; }

#endif

#define WIDE_DOUBLES (sizeof(Wide) / sizeof(double))

INLINE Wide inner_product(Wide a, Wide b) { return times(conjugate(a), b); }
INLINE double squared_magnitude(Wide a) { return real_product(a, a); }
