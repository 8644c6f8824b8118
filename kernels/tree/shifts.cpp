#include "kernels/tree/shifts.hpp"

#include "kernels/gravity/scalar_math.hpp"
#include "kernels/primitives/loops.hpp"
#include "kernels/tree/acceptance.hpp"

namespace sparsec::kernels {
namespace {

#define SPARSEC_PAIR_INLINE SPARSEC_PORTABLE
#include "kernels/tree/expansion-inl.hpp"

template <class Real>
SPARSEC_PORTABLE Point<Real> narrowed(Vec3 v, double mass = 0) {
  return {static_cast<Real>(v.x), static_cast<Real>(v.y), static_cast<Real>(v.z),
          static_cast<Real>(mass)};
}

template <class Real, int P>
struct MomentsOfCell {
  using Math = ScalarMath<Real>;
  using Row = Moments<Real, P>;
  static constexpr int terms = terms_up_to(P - 1);

  SumMoments kernel;
  SumMoments::Views v;

  [[gnu::flatten]] SPARSEC_PORTABLE void operator()(std::size_t k) const {
    const std::size_t cell = kernel.plane.first + k;
    const Node node = v.nodes[cell];
    const Sphere sphere = v.cells[cell].sphere;
    const double mass = v.cells[cell].mass;
    const double per_mass = mass > 0 ? 1 / mass : 0;
    const double per_length = per_radius(sphere);
    Row sums{};
    for (LocalIndex i = node.first; i < node.end; ++i) {
      if (kernel.plane.has_leaves()) {
        const Body body = v.bodies[i];
        if (body.mass == 0) continue;
        add_body(sums, narrowed<Real>(per_length * (sphere.centre - body.position),
                                      per_mass * body.mass));
      } else if (v.cells[i].mass > 0) {
        const Sphere child = v.cells[i].sphere;
        add_child(sums, rows_of<Row>(v.moments)[i], static_cast<Real>(per_length * child.radius),
                  narrowed<Real>(per_length * (sphere.centre - child.centre),
                                 per_mass * v.cells[i].mass));
      }
    }
    sums.values[0] = static_cast<Real>(kernel.settings.per_mass * mass);
    rows_of<Row>(v.moments)[cell] = sums;
  }

  SPARSEC_PORTABLE static void add_body(Row& sums, const Point<Real>& body) {
    const Real w[3] = {body.x, body.y, body.z};
    Real series[terms] = {body.mass};
    terms_rising<1, terms>([&]<class N>(N /*term*/) {
      const Real factor = w[N::axis] * Math::splat(1.0 / N::template power<N::axis>);
      series[N::index] = series[N::template moved<N::axis, -1>] * factor;
      if constexpr (N::degree > 1) sums.values[N::index - Row::dipole_terms] += series[N::index];
    });
  }

  SPARSEC_PORTABLE static void add_child(Row& sums, const Row& stored, Real radius,
                                         const Point<Real>& place) {
    const Row child = stored;  // in wide loads
    Real series[terms] = {1};
    terms_rising<quadrupole, terms>([&]<class N>(N /*term*/) {
      series[N::index] = child.values[N::index - Row::dipole_terms];
    });
    rescale<quadrupole, 0>(series, radius);
    shift_moments<Math, 0>(series, place.x);
    shift_moments<Math, 1>(series, place.y);
    shift_moments<Math, 2>(series, place.z);
    terms_rising<quadrupole, terms>([&]<class N>(N /*term*/) {
      sums.values[N::index - Row::dipole_terms] += place.mass * series[N::index];
    });
  }
};

template <class Real, int P>
struct LocalOfCell {
  using Row = Local<Real, P>;
  InheritLocals kernel;
  InheritLocals::Views v;

  [[gnu::flatten]] SPARSEC_PORTABLE void operator()(std::size_t k) const {
    const std::size_t cell = kernel.plane.first + k;
    if (v.cells[cell].bodies == 0) return;
    const LocalIndex parent = v.nodes[cell].parent;
    const Sphere from = v.cells[parent].sphere;
    const Sphere to = v.cells[cell].sphere;
    const Out<Row> locals = rows_of<Row>(v.locals);

    Row local = locals[parent];
    shift_local<ScalarMath<Real>>(local,
                                  static_cast<Real>(kernel.settings.per_length * from.radius),
                                  narrowed<Real>(per_radius(from) * (to.centre - from.centre)));
    rescale<1, 1>(local.values, static_cast<Real>(per_radius(from) * to.radius));
    const Row own = locals[cell];
    terms_rising<0, Row::count>(
        [&]<class N>(N /*term*/) { local.values[N::index] += own.values[N::index]; });
    locals[cell] = local;
  }
};

}  // namespace

void SumMoments::run(const Backend& backend, Views v) const {
  settings.expansion.visit([&]<class Real, int P>() {
    for_each_heavy(backend, plane.count, MomentsOfCell<Real, P>{*this, v});
  });
}

void InheritLocals::run(const Backend& backend, Views v) const {
  settings.expansion.visit([&]<class Real, int P>() {
    for_each_heavy(backend, plane.count, LocalOfCell<Real, P>{*this, v});
  });
}

}  // namespace sparsec::kernels
