// The algebra of expansions, for CUDA threads, SIMD lanes and plain numbers alike.
//
// Like pair-inl.hpp, this is included inside a namespace and works over a `Math`. It needs
// expansion.hpp and acceptance.hpp.

template <int First, int Step, class Body, int... K>
SPARSEC_PAIR_INLINE void visit_terms(const Body& body, std::integer_sequence<int, K...> /*steps*/) {
  (body(Term<First + Step * K>{}), ...);
}

/// Calls body(Term<i>{}) for First <= i < End.
template <int First, int End, class Body>
SPARSEC_PAIR_INLINE void terms_rising(const Body& body) {
  visit_terms<First, 1>(body, std::make_integer_sequence<int, std::max(End - First, 0)>{});
}

template <int First, int End, class Body>
SPARSEC_PAIR_INLINE void terms_falling(const Body& body) {
  visit_terms<End - 1, -1>(body, std::make_integer_sequence<int, std::max(End - First, 0)>{});
}

/// Multiplies each coefficient from `First` on by ratio^(degree - Lowest).
template <int First, int Lowest, class V, int Count>
SPARSEC_PAIR_INLINE void rescale(V (&series)[Count], V ratio) {
  V factor = ratio;
  terms_rising<First, Count>([&]<class N>(N /*term*/) {
    if constexpr (N::a == N::degree && N::degree > Lowest + 1) factor = factor * ratio;
    if constexpr (N::degree > Lowest) series[N::index] = series[N::index] * factor;
  });
}

/// The sum over j of series[N moved by Sign j along the axis] step^j / j!, for j from J to Last,
/// divided by step^J / J!.
template <class Math, class N, int Axis, int Sign, int J, int Last, class V, int Count>
SPARSEC_PAIR_INLINE V along_axis(const V (&series)[Count], V step) {
  const V own = series[N::template moved<Axis, Sign * J>];
  if constexpr (J == Last) {
    return own;
  } else {
    return Math::mul_add(along_axis<Math, N, Axis, Sign, J + 1, Last>(series, step),
                         step * Math::splat(1.0 / (J + 1)), own);
  }
}

/// Turns moments of w into moments of w + step along one axis.
template <class Math, int Axis, class V, int Count>
SPARSEC_PAIR_INLINE void shift_moments(V (&series)[Count], V step) {
  terms_falling<0, Count>([&]<class N>(N /*term*/) {
    series[N::index] = along_axis<Math, N, Axis, -1, 0, N::template power<Axis>>(series, step);
  });
}

/// Moves the centre of a Taylor series along one axis.
template <class Math, int Axis, class V, int Count>
SPARSEC_PAIR_INLINE void shift_series(V (&series)[Count], V step) {
  constexpr int order = Term<Count - 1>::degree;
  terms_rising<0, Count>([&]<class N>(N /*term*/) {
    series[N::index] = along_axis<Math, N, Axis, 1, 0, order - N::degree>(series, step);
  });
}

/// Moves a local expansion by `step` radii. It stays in units of that radius.
template <class Math, int P, class V>
SPARSEC_PAIR_INLINE void shift_local(Local<V, P>& local, V radius, const Point<V>& step) {
  const V at_centre = local.values[0];
  local.values[0] = Math::splat(0);
  shift_series<Math, 0>(local.values, step.x);
  shift_series<Math, 1>(local.values, step.y);
  shift_series<Math, 2>(local.values, step.z);
  local.values[0] = Math::mul_add(local.values[0], radius, at_centre);
}

/// r^(2k + 1) (1/r d/dr)^k of r^power.
SPARSEC_PAIR_INLINE constexpr double radial_factor(int power, int k) {
  double factor = 1;
  for (int i = 0; i < k; ++i) factor *= power - 2 * i;
  return factor;
}

/// The cubic spline's potential is a sum of powers of u = r / h, from -1 to 5, in three pieces.
template <class Math, int P, class V>
SPARSEC_PAIR_INLINE void spline_radial_terms(V u, V (&radial)[P + 1]) {
  const auto central = u < Math::splat(0.5);
  const auto inside = u < Math::splat(1);
  u = Math::min(u, Math::splat(1));
  V u_power = Math::splat(1);
  const auto add = [&](auto raised, double inner, double middle, double outer) {
    const V piece = Math::select(central, Math::splat(inner),
                                 Math::select(inside, Math::splat(middle), Math::splat(outer)));
    const V part = piece * u_power;
    terms_rising<0, P + 1>([&]<class K>(K /*term*/) {
      constexpr double factor = radial_factor(decltype(raised)::index - 1, K::index);
      V& sum = radial[K::index];
      if constexpr (decltype(raised)::index == 0) sum = Math::splat(0);
      if constexpr (factor != 0) sum = Math::mul_add(part, Math::splat(factor), sum);
    });
  };
  add(Term<0>{}, 0, -1.0 / 15, 1);
  u_power = u;
  add(Term<1>{}, 2.8, 3.2, 0);
  u_power = u * u * u;
  add(Term<3>{}, -16.0 / 3, -32.0 / 3, 0);
  u_power = u_power * u;
  add(Term<4>{}, 0, 16, 0);
  u_power = u_power * u;
  add(Term<5>{}, 9.6, -9.6, 0);
  u_power = u_power * u;
  add(Term<6>{}, -6.4, 32.0 / 15, 0);
}

/// The derivatives of the law's 1 / r, each times r^(degree + 1), by the recurrence of McMurchie
/// and Davidson (1978). Returns 1 / r.
template <class Math, int P, class V>
SPARSEC_PAIR_INLINE V derivatives(SofteningKernel kernel, const Bearing<V>& d,
                                  V (&result)[terms_up_to(P)]) {
  const bool is_spline = kernel == SofteningKernel::spline;
  const V floor = d.softening * Math::splat(is_spline ? spline_floor : 1);
  const V square =
      Math::mul_add(d.z, d.z, Math::mul_add(d.y, d.y, Math::mul_add(d.x, d.x, floor * floor)));
  const V per_r = Math::inverse_root(square);
  const V direction[3] = {d.x * per_r, d.y * per_r, d.z * per_r};

  V radial[P + 1];
  const V h = d.softening * Math::splat(spline_radius_per_softening);
  if (is_spline && Math::any(square < h * h)) {
    spline_radial_terms<Math, P>(square * per_r * Math::reciprocal(h), radial);
  } else {
    terms_rising<0, P + 1>([&]<class K>(K /*term*/) {
      constexpr double factor = radial_factor(-1, K::index);
      radial[K::index] = Math::splat(factor);
    });
  }

  terms_falling<0, P + 1>([&]<class K>(K /*term*/) {
    terms_falling<1, terms_up_to(P - K::index)>([&]<class N>(N /*term*/) {
      constexpr int power = N::template power<N::axis>;
      const V once = result[N::template moved<N::axis, -1>];
      if constexpr (power == 1) {
        result[N::index] = direction[N::axis] * once;
      } else {
        const V twice = result[N::template moved<N::axis, -2>];
        result[N::index] = Math::mul_add(direction[N::axis], once, Math::splat(power - 1) * twice);
      }
    });
    result[0] = radial[K::index];
  });
  return per_r;
}

/// d[M] + the sum of m[n] d[M n] over the first terms n from the quadrupole on.
template <class Math, class M, class V, int... K>
SPARSEC_PAIR_INLINE V contract([[maybe_unused]] const V* m, const V* d,
                               std::integer_sequence<int, K...> /*n*/) {
  V sum = d[M::index];
  ((sum = Math::mul_add(m[quadrupole + K], d[M::template times<quadrupole + K>], sum)), ...);
  return sum;
}

/// Adds a source's moments of order P to a local expansion of order Q about a target of this
/// radius. With Q = 1 that is the field at a point.
template <class Math, int P, int Q, class V>
SPARSEC_PAIR_INLINE void add_source(Local<V, Q>& local, V radius, SofteningKernel kernel,
                                    const Bearing<V>& bearing, const Moments<V, P>& moments) {
  V d[terms_up_to(P)];
  const V per_r = derivatives<Math, P>(kernel, bearing, d);
  V m[terms_up_to(P - 1)];
  terms_rising<quadrupole, terms_up_to(P - 1)>([&]<class N>(N /*term*/) {
    m[N::index] = moments.values[N::index - Moments<V, P>::dipole_terms];
  });
  rescale<quadrupole, 0>(m, bearing.source_radius * per_r);

  const V angle = radius * per_r;
  V weight = moments.values[0] * per_r;
  terms_rising<0, terms_up_to(Q)>([&]<class M>(M /*term*/) {
    if constexpr (M::index == 1) weight = weight * per_r;
    if constexpr (M::a == M::degree && M::degree > 1) weight = weight * angle;
    constexpr int end = std::max(terms_up_to(P - std::max(M::degree, 1)), quadrupole);
    const V sum = contract<Math, M>(m, d, std::make_integer_sequence<int, end - quadrupole>{});
    local.values[M::index] = Math::mul_add(weight, sum, local.values[M::index]);
  });
}

template <class V, int Q>
SPARSEC_PAIR_INLINE Pull<V> pull_at_centre(const Local<V, Q>& local) {
  return {local.values[1], local.values[2], local.values[3], local.values[0]};
}
