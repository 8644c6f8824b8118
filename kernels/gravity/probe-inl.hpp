// The pairs of probes with a source. It is included like pair-inl.hpp, and after it.

/// A law under which a pair at distance 0 adds nothing, even without softening.
template <class Math, class Law>
struct Apart : Law {
  using V = typename Math::Vector;

  SPARSEC_PAIR_INLINE explicit Apart(double eps) : Law(eps) {}

  SPARSEC_PAIR_INLINE Strength<V> outer(V s) const {
    const V zero = Math::splat(0);
    return {Math::select(Math::splat(tiny_square<Math>) < s, Law::outer(s).force, zero), zero};
  }
};

/// Probes pull on nothing, so the compiler drops the reaction's arithmetic.
template <class Math, class Law, int Count>
struct Probes : Targets<Math, Law, Count, false> {
  using V = typename Math::Vector;

  SPARSEC_PAIR_INLINE void feel(const Law& law, const Body& source) {
    const V zero = Math::splat(0);
    const Point<V> point{Math::splat(source.position.x), Math::splat(source.position.y),
                         Math::splat(source.position.z), Math::splat(source.mass)};
    Pull<V> reaction{zero, zero, zero, zero};
    this->meet(law, point, reaction, AllPairs{});
  }
};
