// The arithmetic of one pair, for CUDA threads and SIMD lanes alike.
//
// Highway compiles its code once per instruction set, so this file has no guard and no includes: it
// is included inside a namespace, after frame.hpp. SPARSEC_PAIR_INLINE marks the functions. `Math`
// supplies the types `Real` and `Vector`, and: splat, mul_add, neg_mul_add, min, select, any,
// reciprocal, inverse_root (x^-1/2) and newtonian (x^-3/2 and x^-1/2 together).
//
// A law maps s = r^2 + floor to a Strength. One with a core gives its `outer` part first, and is
// asked for its `inner` part only if some pair lies inside the core.

/// Keeps r = s / sqrt(s) finite for bodies that coincide, and is too small to matter otherwise.
template <class Math>
constexpr double tiny_square = sizeof(typename Math::Real) == sizeof(float) ? 1e-30 : 1e-200;

template <class Math>
struct PlummerLaw {
  using V = typename Math::Vector;
  static constexpr bool has_core = false;
  V floor;

  SPARSEC_PAIR_INLINE explicit PlummerLaw(double eps) : floor(Math::splat(eps * eps)) {}

  SPARSEC_PAIR_INLINE Strength<V> outer(V s) const { return Math::newtonian(s); }
};

template <class Math>
struct AdditiveLaw {
  using V = typename Math::Vector;
  static constexpr bool has_core = false;
  V floor;
  V softening;

  SPARSEC_PAIR_INLINE explicit AdditiveLaw(double eps)
      : floor(Math::splat(tiny_square<Math>)), softening(Math::splat(eps)) {}

  /// The potential whose gradient is this force is -(r + eps/2) / (r + eps)^2.
  SPARSEC_PAIR_INLINE Strength<V> outer(V s) const {
    const V distance = Math::mul_add(s, Math::inverse_root(s), softening);
    const V inverse = Math::reciprocal(distance);
    const V squared = inverse * inverse;
    return {squared * inverse, squared * Math::mul_add(Math::splat(-0.5), softening, distance)};
  }
};

/// The cubic spline of Monaghan and Lattanzio (1985), whose radius is h.
template <class Math>
struct SplineLaw {
  using V = typename Math::Vector;
  static constexpr bool has_core = true;
  V floor;
  V core;  ///< h^2
  V per_h;

  SPARSEC_PAIR_INLINE explicit SplineLaw(double eps)
      : floor(Math::splat(tiny_square<Math>)),
        core(Math::splat(spline_radius_per_softening * eps * spline_radius_per_softening * eps)),
        per_h(Math::splat(1 / (spline_radius_per_softening * eps))) {}

  SPARSEC_PAIR_INLINE Strength<V> outer(V s) const {
    const auto newton = Math::newtonian(s);
    const V zero = Math::splat(0);
    return {Math::select(s < core, zero, newton.force), Math::select(s < core, zero, newton.depth)};
  }

  SPARSEC_PAIR_INLINE Strength<V> inner(V s) const {
    const V per_r = Math::inverse_root(s);
    const V u = s * per_r * per_h;
    const V per_h3 = per_h * per_h * per_h;
    const V tail = Math::splat(-1.0 / 15) * per_r;
    const auto central = u < Math::splat(0.5);
    const V force = Math::select(
        central, per_h3 * polynomial(u, 32.0 / 3, 0, -38.4, 32),
        Math::mul_add(per_h3, polynomial(u, 64.0 / 3, -48, 38.4, -32.0 / 3), tail * per_r * per_r));
    const V depth = Math::select(
        central, per_h * polynomial(u, 2.8, 0, -16.0 / 3, 0, 9.6, -6.4),
        Math::mul_add(per_h, polynomial(u, 3.2, 0, -32.0 / 3, 16, -9.6, 32.0 / 15), tail));
    const V zero = Math::splat(0);
    return {Math::select(s < core, force, zero), Math::select(s < core, depth, zero)};
  }

  /// Coefficients from the constant term up.
  template <class... Higher>
  SPARSEC_PAIR_INLINE static V polynomial([[maybe_unused]] V u, double lowest, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0) {
      return Math::splat(lowest);
    } else {
      return Math::mul_add(polynomial(u, higher...), u, Math::splat(lowest));
    }
  }
};

/// Calls `use.template operator()<Law>()` with the law's template.
template <class Use>
void with_law(const ForceLaw& law, const Use& use) {
  if (law.softening == 0 || law.kernel == SofteningKernel::plummer) {
    use.template operator()<PlummerLaw>();
  } else if (law.kernel == SofteningKernel::spline) {
    use.template operator()<SplineLaw>();
  } else {
    use.template operator()<AdditiveLaw>();
  }
}

/// Passed as `counts` when every pair does.
struct AllPairs {};

/// `Count` targets and their sums, held in registers while sources pass by.
template <class Math, class Law, int Count, bool WithPotential>
struct Targets {
  using V = typename Math::Vector;
  Point<V> points[Count];
  Pull<V> pulls[Count];

  /// Adds the pairs of one source with each target k for which counts(k) holds.
  template <class Counts>
  SPARSEC_PAIR_INLINE void meet(const Law& law, const Point<V>& source, Pull<V>& on_source,
                                const Counts& counts) {
    [[maybe_unused]] const V nearest = add_part<false>(law, source, on_source, counts);
    if constexpr (Law::has_core) {
      if (Math::any(nearest < law.core)) add_part<true>(law, source, on_source, counts);
    }
  }

 private:
  /// Returns the least s.
  template <bool Inner, class Counts>
  SPARSEC_PAIR_INLINE V add_part(const Law& law, const Point<V>& source, Pull<V>& on_source,
                                 [[maybe_unused]] const Counts& counts) {
    V nearest = Math::splat(HUGE_VAL);
    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < Count; ++k) {
      const V dx = source.x - points[k].x;
      const V dy = source.y - points[k].y;
      const V dz = source.z - points[k].z;
      const V s = Math::mul_add(dz, dz, Math::mul_add(dy, dy, Math::mul_add(dx, dx, law.floor)));
      nearest = Math::min(nearest, s);

      Strength<V> strength;
      if constexpr (Inner) {
        strength = law.inner(s);
      } else {
        strength = law.outer(s);
      }
      if constexpr (!std::is_same_v<Counts, AllPairs>) {
        strength.force = Math::select(counts(k), strength.force, Math::splat(0));
        strength.depth = Math::select(counts(k), strength.depth, Math::splat(0));
      }

      const V action = source.mass * strength.force;
      const V reaction = points[k].mass * strength.force;
      pulls[k].x = Math::mul_add(action, dx, pulls[k].x);
      pulls[k].y = Math::mul_add(action, dy, pulls[k].y);
      pulls[k].z = Math::mul_add(action, dz, pulls[k].z);
      on_source.x = Math::neg_mul_add(reaction, dx, on_source.x);
      on_source.y = Math::neg_mul_add(reaction, dy, on_source.y);
      on_source.z = Math::neg_mul_add(reaction, dz, on_source.z);
      if constexpr (WithPotential) {
        pulls[k].depth = Math::mul_add(source.mass, strength.depth, pulls[k].depth);
        on_source.depth = Math::mul_add(points[k].mass, strength.depth, on_source.depth);
      }
    }
    return nearest;
  }
};
