#include "kernels/krylov/gmres.hpp"

#include <algorithm>
#include <array>

#include "kernels/krylov/close.hpp"

namespace sparsec::kernels {
namespace {

/// The vectors of one tile. Where they run out, the last one stands in, so that loops over a tile
/// have a fixed length; its repeats come from the cache.
template <class T>
struct Tile {
  const T* vectors[basis_tile];

  SPARSEC_PORTABLE Tile(VectorsIn<T> all, std::size_t count, std::size_t k, std::size_t first,
                        std::size_t end) {
    for (std::size_t i = 0; i < basis_tile; ++i)
      vectors[i] = all[std::min(first + i, end - 1) * count + k].data();
  }

  /// Loaded before any is used, or else a GPU would wait for them one by one.
  SPARSEC_PORTABLE std::array<T, basis_tile> at(std::size_t row) const {
    std::array<T, basis_tile> elements;
    for (std::size_t i = 0; i < basis_tile; ++i) elements[i] = vectors[i][row];
    return elements;
  }
};

/// target[k] += sign * (its first `terms` vectors of `all`, combined). Returns the sum of the
/// squares of the result.
template <class T>
SPARSEC_IN_LOOP double add_combination(double sign, const WideOf<T>* coefficients,
                                       std::size_t terms, VectorsIn<T> all, VectorsOut<T> target,
                                       std::size_t k, Share share) {
  double square = 0;
  for (std::size_t first = 0; first < terms; first += basis_tile) {
    const Tile<T> tile(all, target.count(), k, first, terms);
    T factors[basis_tile];
    for (std::size_t i = 0; i < basis_tile; ++i) {
      factors[i] = first + i < terms ? static_cast<T>(sign * coefficients[first + i]) : T{};
    }
    square = 0;
    for (const std::size_t row : share) {
      T sum = target[k][row];
      const auto elements = tile.at(row);
      for (std::size_t i = 0; i < basis_tile; ++i) sum += factors[i] * elements[i];
      target[k][row] = sum;
      square += squared_magnitude(sum);
    }
  }
  return square;
}

}  // namespace

template <class T>
void GmresExtend<T>::run(const Backend& backend, Views v) const {
  const auto extend = SPARSEC_LAMBDA(std::size_t k, Share share) {
    const std::size_t place = (v.steps[k] + unclosed_steps) * v.w.count() + k;
    if (v.halts.of(k) || place >= v.basis.count()) return;
    const auto factor = static_cast<RealOf<T>>(1 / std::sqrt(v.squares[k]));
    const Out<T> newest = v.basis[place];
    for (const std::size_t i : share) newest[i] = v.v[k][i] = factor * v.w[k][i];
  };
  for_each_share(backend, v.w.count(), v.w.length(), extend);
}

template <class T>
void GmresProject<T>::run(const Backend& backend, Views v) const {
  const std::size_t tiles = v.products.size() / v.w.count();
  const auto project = SPARSEC_LAMBDA(std::size_t index, Share share) {
    const std::size_t k = index / tiles;
    const std::size_t first = index % tiles * basis_tile;
    const std::size_t end = v.steps[k] + 1;
    TileProducts<WideOf<T>> sums{};
    if (v.halts.of(k) || first >= end) return sums;
    const Tile<T> tile(v.basis, v.w.count(), k, first, end);
    for (const std::size_t row : share) {
      const T w = v.w[k][row];
      const T newest = v.v[k][row];
      const auto elements = tile.at(row);
      for (std::size_t i = 0; i < basis_tile; ++i) {
        sums.of[i].with_w += inner_product(elements[i], w);
        sums.of[i].with_newest += inner_product(elements[i], newest);
      }
    }
    return sums;
  };
  reduce(backend, v.w.length(), project, v.products);
}

template <class T>
void GmresSubtract<T>::run(const Backend& backend, Views v) const {
  const auto find_column = SPARSEC_LAMBDA(std::size_t index) {
    const std::size_t k = index / v.state.restart;
    const std::size_t i = index % v.state.restart;
    const std::size_t j = v.state.steps[k];
    if (!v.halts.of(k) && i <= j) v.state[k].project(i, j, &v.products[k * v.state.tiles()]);
  };
  for_each(backend, v.w.count() * v.state.restart, find_column);

  const auto subtract = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (v.halts.of(k)) return 0.0;
    const std::size_t j = v.state.steps[k];
    const Out<T> direction = v.directions[j * v.w.count() + k];
    for (const std::size_t i : share) direction[i] = v.z[k][i];
    return add_combination(-1, v.state[k].factor + j * v.state.restart, j + 1, v.basis, v.w, k,
                           share);
  };
  reduce(backend, v.w.length(), subtract, v.squares);
}

template <class T>
void GmresClose<T>::run(const Backend& backend, Views v) const {
  const auto close = SPARSEC_LAMBDA(std::size_t k)->Standing {
    if (!is_finite(v.squares[k])) return {0, Halt::not_finite};
    if (!v.state[k].rotate(v.state.steps[k], std::sqrt(v.squares[k]))) return {0, Halt::breakdown};
    const std::size_t steps = ++v.state.steps[k];
    return {magnitude(v.state[k].g[steps]),
            steps == v.state.restart ? Halt::end_of_cycle : Halt::running};
  };
  close_iteration(backend, v.progress, close);
}

template <class T>
void GmresIterate<T>::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.x.count(), SPARSEC_LAMBDA(std::size_t k) { v.state[k].solve(v.state.steps[k]); });
  const auto add = SPARSEC_LAMBDA(std::size_t k, Share share) {
    add_combination(1, v.state[k].y, v.state.steps[k], v.directions, v.x, k, share);
  };
  for_each_share(backend, v.x.count(), v.x.length(), add);
}

#define SPARSEC_INSTANTIATE(T)      \
  template struct GmresExtend<T>;   \
  template struct GmresProject<T>;  \
  template struct GmresSubtract<T>; \
  template struct GmresClose<T>;    \
  template struct GmresIterate<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
