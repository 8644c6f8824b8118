#include "sparse/amg/hierarchy.hpp"

#include "sparse/amg/coarsest.hpp"
#include "sparse/amg/spectrum.hpp"
#include "sparse/vector_algebra.hpp"

namespace sparsec::amg {
namespace {

/// Coarse corrections fall a little short, since the prolongators are not as smooth as the error.
constexpr float overcorrection = 1.1F;

/// Up to this spectral radius, the diagonal dominates, and smoothing is enough.
constexpr double most_dominant_radius = 1.5;

/// A W-cycle keeps the iterations from growing with the levels. It starts where it costs little.
bool is_worth_two_visits(std::span<const LevelSize> sizes) {
  const GlobalIndex entries = sizes.back().entries;
  return 8 * entries < sizes.front().entries && 3 * entries < sizes[sizes.size() - 2].entries;
}

}  // namespace

template <class V>
Hierarchy<V>::Hierarchy(const Team& team, Problem<V> problem, bool is_hermitian,
                        const AmgOptions& options)
    : queue_(&team.queue), degree_(options.degree) {
  const Communicator& comm = team.comm;
  double growth = 1;
  while (true) {
    const DeviceRows<V>& matrix = problem.matrix;
    Level& level = levels_.emplace_back(matrix.csr.rows());
    sizes_.push_back({matrix.columns.partition.total(), comm.sum<GlobalIndex>(matrix.csr.entries()),
                      comm.sum(matrix.csr.rows() > 0 ? 1 : 0)});
    if (sizes_.back().rows <= coarsest_rows) {
      level.inverse = std::make_unique<Operator<V>>(team, dense_inverse(team, matrix, growth));
      return;
    }
    level.visits = is_worth_two_visits(sizes_) ? 2 : 1;
    level.a = std::make_unique<Operator<V>>(team, matrix, levels_.size() == 1);
    level.radius = spectral_radius(team, problem, *level.a, is_hermitian);
    auto [next, has_stalled] =
        coarsen(team, std::move(problem), {options.strength, level.radius, is_hermitian});
    if (!next) {
      // Deeper down, a level without strong couplings is like a mass matrix, and easy.
      has_stalled_ = has_stalled || (levels_.size() == 1 && level.radius > most_dominant_radius);
      return;
    }
    level.restriction = std::make_unique<Operator<V>>(team, next->restriction);
    level.prolongation = std::make_unique<Operator<V>>(team, next->prolongation);
    problem = std::move(next->coarse);
    growth /= problem.least_diagonal;
    least_diagonal_ = std::min(least_diagonal_, problem.least_diagonal);
  }
}

template <class V>
const Vectors<V>& Hierarchy<V>::cycle() {
  improve(0, true);
  return levels_.front().x;
}

template <class V>
void Hierarchy<V>::improve(std::size_t depth, bool from_zero) {  // NOLINT(misc-no-recursion)
  Level& level = levels_[depth];
  if (level.inverse) return level.inverse->blend({}, level.b, level.x);
  smooth(level, from_zero);
  if (!level.restriction) return;

  Level& coarse = levels_[depth + 1];
  level.a->blend({.of_product = -1, .of_b = 1}, level.x, level.b, level.spare);
  level.restriction->blend({}, level.spare, coarse.b);
  for (int visit = 0; visit < coarse.visits; ++visit) improve(depth + 1, visit == 0);
  level.prolongation->blend({.of_product = RealOf<V>{overcorrection}, .of_y = 1}, coarse.x,
                            level.x);
  smooth(level, false);
}

/// Chebyshev's polynomials of the fourth kind (Lottes 2023), which need no lower end of the
/// spectrum: x' = x + momentum (x - the x before) + step (b - A x).
template <class V>
void Hierarchy<V>::smooth(Level& level, bool from_zero) {
  using Real = RealOf<V>;
  // A slightly shorter interval damps the middle of the spectrum better, and still damps its end.
  const double radius = level.radius * (1 - std::min(0.1, 0.4 / (degree_ * degree_)));
  const auto step_of = [&](int k) {
    return static_cast<Real>((8 * k + 4) / ((2 * k + 3) * radius));
  };
  const auto momentum_of = [](int k) {
    return k == 0 ? 0 : static_cast<Real>(2 * k - 1) / (2 * k + 3);
  };

  // From zero the first iterate is a multiple of b, so it is never stored.
  const Real first = step_of(0);
  if (from_zero && degree_ == 1) return scale(*queue_, first, level.b, level.x);
  for (int k = from_zero ? 1 : 0; k < degree_; ++k) {
    const Real step = step_of(k);
    const Real momentum = momentum_of(k);
    typename Operator<V>::Weights weights{-step, step, 1 + momentum, -momentum};
    if (from_zero && k == 1) weights = {-step * first, step + (1 + momentum) * first};
    if (from_zero && k == 2) weights = {-step, step - momentum * first, 1 + momentum};
    level.a->blend(weights, from_zero && k == 1 ? level.b : level.x, level.b, level.spare);
    std::swap(level.x, level.spare);
  }
}

#define SPARSEC_INSTANTIATE(V) template class Hierarchy<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::amg
