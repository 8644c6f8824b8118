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
  SPARSEC_PAIR_INLINE void meet(const Law& law, const Point<V>& source,
                                [[maybe_unused]] const Counts& counts) {
    Point<V> offsets[Count];
    V squares[Count];
    V least = Law::has_core ? Math::splat(HUGE_VAL) : nearest;
    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < Count; ++k) {
      Point<V>& d = offsets[k];
      d = {source.x - points[k].x, source.y - points[k].y, source.z - points[k].z, source.mass};
      squares[k] =
          Math::mul_add(d.z, d.z, Math::mul_add(d.y, d.y, Math::mul_add(d.x, d.x, law.floor)));
      if constexpr (!std::is_same_v<Counts, AllPairs>) {
        // A pair that does not count is put far apart, so that it is never the nearest.
        squares[k] = Math::select(counts(k), squares[k], Math::splat(1e36));
        d.mass = Math::select(counts(k), d.mass, Math::splat(0));
      }
      least = Math::min(least, squares[k]);
    }
    nearest = Law::has_core ? Math::min(nearest, least) : least;

    if constexpr (Law::has_core) {
      if (Math::any(least < law.core)) {
        SPARSEC_PAIR_UNROLL
        for (int k = 0; k < Count; ++k) {
          const Strength<V> inner = law.inner(squares[k]);
          const Strength<V> outer = law.outer(squares[k]);
          add(pulls[k], offsets[k], {inner.force + outer.force, inner.depth + outer.depth});
        }
        return;
      }
    }
    SPARSEC_PAIR_UNROLL
    for (int k = 0; k < Count; ++k) add(pulls[k], offsets[k], Math::newtonian(squares[k]));
  }

 private:
  SPARSEC_PAIR_INLINE static void add(Pull<V>& pull, const Point<V>& offset,
                                      const Strength<V>& strength) {
    const V action = offset.mass * strength.force;
    pull.x = Math::mul_add(action, offset.x, pull.x);
    pull.y = Math::mul_add(action, offset.y, pull.y);
    pull.z = Math::mul_add(action, offset.z, pull.z);
    pull.depth = Math::mul_add(offset.mass, strength.depth, pull.depth);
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
