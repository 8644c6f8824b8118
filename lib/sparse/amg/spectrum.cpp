#include "sparse/amg/spectrum.hpp"

#include "kernels/amg/spectrum.hpp"
#include "sparse/krylov/condition.hpp"
#include "sparse/vector_algebra.hpp"

namespace sparsec::amg {
namespace {

constexpr int lanczos_steps = 8;

/// Lanczos's estimate is from below. The smoother stays a smoother somewhat beyond even this.
constexpr double lanczos_margin = 1.1;

template <class V>
double real_dot(const Team& team, const Vectors<V>& x, const Vectors<V>& y) {
  Buffer<WideOf<V>> sum;
  dot(team.comm, team.queue, x, y, sum);
  return real_part(team.queue.fetch(sum)[0]);
}

}  // namespace

template <class V>
double spectral_radius(const Team& team, const Problem<V>& problem, Operator<V>& a,
                       bool is_hermitian) {
  using Real = RealOf<V>;
  Queue& queue = team.queue;
  const DeviceRows<V>& matrix = problem.matrix;
  const auto bound_by = [&](unsigned modes) {
    Buffer<double> row_sum(1);
    queue.submit(kernels::BoundSpectrum<V>{modes}, matrix.csr.view(), read(problem.modes.values),
                 write(row_sum));
    return team.comm.max(queue.fetch(row_sum)[0]);
  };
  const double bound = bound_by(0);
  // Scaling can leave a coupling that goes one way only far above 1, as to a row that sets a wall.
  if (!is_hermitian) return std::min(bound, bound_by(problem.modes.width));

  // The Lanczos vectors are left unnormalised, and their tridiagonal matrix is kept as CG's
  // factors.
  Vectors<V> v(matrix.csr.rows(), 1);
  Vectors<V> w(v.shape());
  queue.submit(kernels::FillNoise<V>{matrix.columns.first}, write(v.buffer()));
  std::vector<kernels::CgCoefficients> factors;
  double size = std::sqrt(real_dot(team, v, v));
  double of_previous = 0;
  double carried = 0;
  double radius = bound;
  for (int step = 0; step < lanczos_steps; ++step) {
    a.blend({.of_product = static_cast<Real>(1 / size), .of_y = static_cast<Real>(of_previous)}, v,
            w);
    const double alpha = real_dot(team, v, w) / size;
    axpby(queue, static_cast<Real>(-alpha / size), v, 1, w, w);
    const double beta = std::sqrt(real_dot(team, w, w));
    const double pivot = alpha - carried;
    if (!(pivot > 0)) return bound;
    factors.push_back({1 / pivot, beta * beta / (pivot * pivot)});
    radius = lanczos_margin * estimate_largest_eigenvalue(factors);
    if (radius >= bound || beta < 1e-4) break;
    carried = beta * beta / pivot;
    of_previous = -beta / std::exchange(size, beta);
    std::swap(v, w);
  }
  return std::min(radius, bound);
}

#define SPARSEC_INSTANTIATE(V) \
  template double spectral_radius(const Team&, const Problem<V>&, Operator<V>&, bool);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::amg
