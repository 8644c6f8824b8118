// The origin and units of the pair arithmetic, after kernels/gravity/frame.hpp.
#include "body.cl"

#ifdef SINGLE
typedef float Real;
typedef float4 Real4;
#define to_real4 convert_float4
#define FAR 1e18f
#else
typedef double Real;
typedef double4 Real4;
#define to_real4 convert_double4
#define FAR 1e60
#endif

typedef Real4 Point;  ///< a position, and a mass in w
typedef Real4 Pull;   ///< the sum of m d / r^3, and that of m / r in w

typedef struct {
  double x, y, z;
  double per_length;
  double per_mass;
} Frame;

typedef struct {
  global const Body* bodies;
  global Field* fields;
  uint count;
} BodySet;

/// Double precision has the range and the digits for any units, and needs none to be fitted.
INLINE Frame frame_at(global const Frame* fitted) {
  return sizeof(Real) == sizeof(float) ? *fitted : (Frame){0, 0, 0, 1, 1};
}

/// Body i, or past the end a massless point so far away that it never meets a body.
INLINE Point point_of(Frame frame, BodySet set, uint i) {
  if (i >= set.count) return (Point)(FAR, FAR, FAR, 0);
  const Body body = set.bodies[i];
  const double3 at = frame.per_length * (body.xyz - (double3)(frame.x, frame.y, frame.z));
  return to_real4((double4)(at, frame.per_mass * body.w));
}

INLINE Field field_of(Frame frame, double4 pull, double gravitational_constant) {
  const double scale = gravitational_constant / frame.per_mass * frame.per_length;
  return (Field)(scale * frame.per_length * pull.xyz, -scale * pull.w);
}

#ifdef SAMPLES

/// The value that has `rank` smaller ones before it when sorted.
static double nth_smallest(const double* values, int rank) {
  double result = -HUGE_VAL;
  for (int k = 0; k < SAMPLES; ++k) {
    int smaller = 0;
    for (int other = 0; other < SAMPLES; ++other) smaller += values[other] < values[k];
    if (smaller <= rank && values[k] > result) result = values[k];
  }
  return result;
}

INLINE double inverse_power_of_two(double value) {
  return value > 0 && value < HUGE_VAL ? ldexp(1.0, -ilogb(value)) : 1.0;
}

/// Centred on the medians of a sample, in units that are powers of two.
static void fit_frame(BodySet a, BodySet b, double softening, double mass_unit,
                      global Frame* frame) {
  double x[SAMPLES], y[SAMPLES], z[SAMPLES];
  for (int k = 0; k < SAMPLES; ++k) {
    const BodySet set = k % 2 == 0 ? a : b;
    const Body body = set.bodies[(ulong)set.count * k / SAMPLES];
    x[k] = body.x;
    y[k] = body.y;
    z[k] = body.z;
  }
  const int middle = SAMPLES / 2;
  const double3 origin = {nth_smallest(x, middle), nth_smallest(y, middle),
                          nth_smallest(z, middle)};

  double distances[SAMPLES];
  for (int k = 0; k < SAMPLES; ++k) {
    distances[k] = fabs(x[k] - origin.x) + fabs(y[k] - origin.y) + fabs(z[k] - origin.z);
  }
  double size = nth_smallest(distances, middle);
  if (size == 0) size = nth_smallest(distances, SAMPLES - 1);
  *frame =
      (Frame){origin.x, origin.y, origin.z, 0x1p-8 * inverse_power_of_two(fmax(size, softening)),
              inverse_power_of_two(mass_unit)};
}

#endif
