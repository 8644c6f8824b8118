// The `Math` of pair-inl.hpp for the lanes of a SIMD vector.
//
// Highway compiles this once per instruction set, so it has no guard and no includes: it is
// included inside HWY_NAMESPACE, after highway.h and frame.hpp.

namespace hn = hwy::HWY_NAMESPACE;

#define SPARSEC_PAIR_INLINE HWY_INLINE
#define SPARSEC_PAIR_UNROLL _Pragma("GCC unroll 8")

template <class T>
struct SimdMath {
  using Real = T;
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  using V = Vector;
  using Mask = hn::Mask<Tag>;

  static constexpr std::size_t lanes = hn::MaxLanes(Tag());
  static constexpr bool is_float = sizeof(T) == sizeof(float);
  /// Estimates have 14 bits with AVX-512, and 12 with AVX2, which has none for doubles.
  static constexpr bool has_estimate =
      HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_AVX2 && is_float);

  static HWY_INLINE V splat(double x) { return hn::Set(Tag(), static_cast<T>(x)); }
  static HWY_INLINE V mul_add(V a, V b, V c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE V neg_mul_add(V a, V b, V c) { return hn::NegMulAdd(a, b, c); }
  static HWY_INLINE V min(V a, V b) { return hn::Min(a, b); }
  static HWY_INLINE V select(Mask first, V a, V b) { return hn::IfThenElse(first, a, b); }
  static HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(Tag(), mask); }
  static HWY_INLINE V reciprocal(V x) { return splat(1) / x; }
  static HWY_INLINE T sum(V x) { return hn::GetLane(hn::SumOfLanes(Tag(), x)); }

  /// x^-1/2: an estimate if has_estimate, else exact.
  static HWY_INLINE V first_root(V x) {
    if constexpr (has_estimate && is_float) return hn::ApproximateReciprocalSqrt(x);
#if HWY_TARGET == HWY_AVX3
    if constexpr (!is_float) return V{_mm512_maskz_rsqrt14_pd(0xff, x.raw)};  // not in Highway 1.0
#endif
    return reciprocal(hn::Sqrt(x));
  }

  /// (1 - e)^-power, by as much of its series as the precision needs.
  static HWY_INLINE V correction(V e, double power) {
    V slope = splat(power);
    if constexpr (!is_float) {
      const double second = power * (power + 1) / 2;
      slope = mul_add(mul_add(splat(second * (power + 2) / 3), e, splat(second)), e, slope);
    }
    return mul_add(slope, e, splat(1));
  }

  static HWY_INLINE V inverse_root(V x) {
    const V y = first_root(x);
    if constexpr (!has_estimate) return y;
    return y * correction(neg_mul_add(x, y * y, splat(1)), 0.5);
  }

  static HWY_INLINE Strength<V> newtonian(V x) {
    const V y = first_root(x);
    const V y2 = y * y;
    if constexpr (!has_estimate) return {y2 * y, y};
    const V force = y2 * y * correction(neg_mul_add(x, y2, splat(1)), 1.5);
    return {force, force * x};
  }
};
