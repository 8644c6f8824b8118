// The kernels of kernels/vector, whose headers say what each does.
#include "views.cl"

static void axpby(T alpha, T beta, Vectors x, Vectors y, Vectors z) {
  if (is_zero(beta)) {
    FOR_SHARE (i, z.length) own(z)[i] = times(alpha, own(x)[i]);
  } else {
    FOR_SHARE (i, z.length) own(z)[i] = times(alpha, own(x)[i]) + times(beta, own(y)[i]);
  }
}

static void scale_rows(Halts halts, global const T* factors, Vectors x, Vectors y) {
  if (!is_running(halts)) return;
  FOR_SHARE (i, y.length) own(y)[i] = factors ? times(factors[i], own(x)[i]) : own(x)[i];
}

static void inner_products(Halts halts, Vectors x, Vectors y, Sums sums) {
  Wide sum = 0;
  if (is_running(halts)) {
    FOR_SHARE (i, x.length) sum += inner_product(own(x)[i], own(y)[i]);
  }
  const double members[] = {MEMBERS(sum)};
  contribute(sums, members, WIDE_DOUBLES);
}

static void real_products(Halts halts, Vectors x, Vectors y, Sums sums) {
  double sum = 0;
  if (is_running(halts)) {
    FOR_SHARE (i, x.length) sum += real_product(own(x)[i], own(y)[i]);
  }
  contribute_number(sums, sum);
}

/// What a number adds to the small, medium and large sums of a SafeSquares.
INLINE double3 safe_square(double number, double limit, double unit) {
  const double size = fabs(number);
  if (size > limit) return (double3)(0, 0, (size / unit) * (size / unit));
  if (size < 1 / limit) return (double3)((size * unit) * (size * unit), 0, 0);
  return (double3)(0, size * size, 0);
}

static void sum_squares(double limit, double unit, global const double* weights, Vectors x,
                        Sums sums) {
  double3 sum = 0;
  FOR_SHARE (i, x.length) {
    const double weight = weights ? weights[i] : 1;
    const double parts[] = {MEMBERS(own(x)[i])};
    for (uint p = 0; p < WIDE_DOUBLES; ++p) sum += safe_square(weight * parts[p], limit, unit);
  }
  const double members[] = {sum.x, sum.y, sum.z};
  contribute(sums, members, 3);
}

static void pack_rows(global const uint* rows, ulong count, Vectors source, global T* packed) {
  FOR_SHARE (i, count) packed[i * source.count + own_number()] = own(source)[rows[i]];
}

static void add_rows(Halts halts, global const uint* rows, ulong count, Vectors part, Vectors x,
                     Vectors y, Sums sums) {
  double form = 0;
  if (!all_have_halted(halts)) {
    FOR_SHARE (i, count) {
      const T term = own(part)[i];
      form += real_product(own(x)[rows[i]], term);
      own(y)[rows[i]] += term;
    }
  }
  contribute_number(sums, form);
}

static void rescale(global const Wide* factors, global const double* weights, Vectors x,
                    Vectors y) {
  const Wide factor = factors[own_number()];
  FOR_SHARE (i, y.length) {
    const double weight = weights ? weights[i] : 1;
    own(y)[i] = is_zero(factor) ? (T)0 : (T)times(factor, weight * own(x)[i]);
  }
}

static void accumulate(double dt, Vectors rate, Vectors u, Vectors carry) {
  FOR_SHARE (i, u.length) {
    const T before = own(u)[i];
    const T change = (T)(dt * own(rate)[i] + own(carry)[i]);
    const T sum = before + change;
    own(carry)[i] = change - (sum - before);
    own(u)[i] = sum;
  }
}
