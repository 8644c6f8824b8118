// The inner loop of the near field. It is included inside a namespace, after pair-inl.hpp.

/// `Count` targets and their sums, held in registers while sources pass by. Unlike in direct
/// summation, a pair acts on its target alone.
template <class Math, int Count>
struct NearTargets {
  using V = typename Math::Vector;
  Point<V> points[Count];
  Pull<V> pulls[Count];
  V nearest;  ///< the least r^2 + floor so far

  /// Adds the pairs of one source with each target k for which counts(k) holds.
  template <class Law, class Counts>
  SPARSEC_PAIR_INLINE void meet(const Law& law, const Point<V>& source, const Counts& counts) {
    if constexpr (Law::has_core) {
      const V least = add_part<false>(law, source, counts, Math::splat(HUGE_VAL));
      if (Math::any(least < law.core)) add_part<true>(law, source, counts, least);
      nearest = Math::min(nearest, least);
    } else {
      nearest = add_part<false>(law, source, counts, nearest);
    }
  }

 private:
  template <bool Inner, class Law, class Counts>
  SPARSEC_PAIR_INLINE V add_part(const Law& law, const Point<V>& source,
                                 [[maybe_unused]] const Counts& counts, V least) {
    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < Count; ++k) {
      const V dx = source.x - points[k].x;
      const V dy = source.y - points[k].y;
      const V dz = source.z - points[k].z;
      V s = Math::mul_add(dz, dz, Math::mul_add(dy, dy, Math::mul_add(dx, dx, law.floor)));
      V mass = source.mass;
      if constexpr (!std::is_same_v<Counts, AllPairs>) {
        s = Math::select(counts(k), s, Math::splat(1e36));
        mass = Math::select(counts(k), mass, Math::splat(0));
      }
      least = Math::min(least, s);

      Strength<V> strength;
      if constexpr (Inner) {
        strength = law.inner(s);
      } else {
        strength = law.outer(s);
      }
      const V action = mass * strength.force;
      pulls[k].x = Math::mul_add(action, dx, pulls[k].x);
      pulls[k].y = Math::mul_add(action, dy, pulls[k].y);
      pulls[k].z = Math::mul_add(action, dz, pulls[k].z);
      pulls[k].depth = Math::mul_add(mass, strength.depth, pulls[k].depth);
    }
    return least;
  }
};

/// Calls `use.template operator()<Law>()` with the law's template.
template <class Use>
void with_tree_law(const SofteningClasses& classes, const Use& use) {
  if (classes.kernel == SofteningKernel::spline) {
    use.template operator()<SplineLaw>();
  } else {
    use.template operator()<PlummerLaw>();
  }
}
