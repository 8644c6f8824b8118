// Flexible GMRES, after kernels/krylov/gmres.hpp. A pass takes TILE basis vectors together.
#include "arnoldi.cl"
#include "progress.cl"

/// Where the vectors run out, the last one stands in, so that loops over a tile have a fixed
/// length.
typedef struct {
  global const T* vectors[TILE];
} Tile;

INLINE Tile tile_of(Vectors all, size_t count, size_t k, size_t first, size_t end) {
  Tile tile;
#pragma unroll
  for (size_t i = 0; i < TILE; ++i) tile.vectors[i] = nth(all, min(first + i, end - 1) * count + k);
  return tile;
}

/// target += sign * (its first `terms` vectors of `all`, combined). Returns the sum of the squares
/// of the result.
INLINE double add_combination(double sign, global const Wide* coefficients, size_t terms,
                              Vectors all, Vectors target) {
  double square = 0;
  for (size_t first = 0; first < terms; first += TILE) {
    const Tile tile = tile_of(all, target.count, own_number(), first, terms);
    T factors[TILE];
#pragma unroll
    for (size_t i = 0; i < TILE; ++i) {
      factors[i] = first + i < terms ? (T)(sign * coefficients[first + i]) : (T)0;
    }
    square = 0;
    FOR_SHARE (row, target.length) {
      T sum = own(target)[row];
#pragma unroll
      for (size_t i = 0; i < TILE; ++i) sum += times(factors[i], tile.vectors[i][row]);
      own(target)[row] = sum;
      square += squared_magnitude(sum);
    }
  }
  return square;
}

static void gmres_extend(long unclosed_steps, Halts halts, global const long* steps,
                         global const double* squares, Vectors w, Vectors v, Vectors basis) {
  const size_t k = own_number();
  const size_t place = (steps[k] + unclosed_steps) * w.count + k;
  if (!is_running(halts) || place >= basis.count) return;
  const Real factor = 1 / sqrt(squares[k]);
  FOR_SHARE (i, w.length) nth(basis, place)[i] = own(v)[i] = factor * own(w)[i];
}

/// A row of the grid for each tile of each right-hand side.
static void gmres_project(Halts halts, global const long* steps, Vectors basis, Vectors v,
                          Vectors w, Sums sums) {
  const size_t tiles = get_num_groups(1) / w.count;
  const size_t k = own_number() / tiles;
  const size_t first = own_number() % tiles * TILE;
  const size_t end = steps[k] + 1;
  Products products[TILE] = {0};
  if (!has_halted(halts, k) && first < end) {
    const Tile tile = tile_of(basis, w.count, k, first, end);
    FOR_SHARE (row, w.length) {
#pragma unroll
      for (size_t i = 0; i < TILE; ++i) {
        products[i].with_w += inner_product(tile.vectors[i][row], nth(w, k)[row]);
        products[i].with_newest += inner_product(tile.vectors[i][row], nth(v, k)[row]);
      }
    }
  }

  // A copy, since an array that `contribute` walks cannot stay in registers.
  double members[TILE * 2 * WIDE_DOUBLES];
#pragma unroll
  for (size_t i = 0; i < TILE; ++i) {
    const double pair[] = {MEMBERS(products[i].with_w), MEMBERS(products[i].with_newest)};
    for (size_t m = 0; m < 2 * WIDE_DOUBLES; ++m) members[i * 2 * WIDE_DOUBLES + m] = pair[m];
  }
  contribute(sums, members, TILE * 2 * WIDE_DOUBLES);
}

static void gmres_find_column(Halts halts, global const Products* products, ulong tiles,
                              GmresState state) {
  if (!is_running(halts)) return;
  const size_t k = own_number();
  const size_t j = state.steps[k];
  FOR_SHARE (i, j + 1) project(arnoldi_of(state, k), i, j, products + k * tiles * TILE);
}

static void gmres_subtract(Halts halts, GmresState state, Vectors basis, Vectors z,
                           Vectors directions, Vectors w, Sums sums) {
  double square = 0;
  if (is_running(halts)) {
    const size_t k = own_number();
    const size_t j = state.steps[k];
    FOR_SHARE (i, w.length) nth(directions, j * w.count + k)[i] = own(z)[i];
    square = add_combination(-1, arnoldi_of(state, k).factor + j * state.restart, j + 1, basis, w);
  }
  contribute_number(sums, square);
}

INLINE Standing close_step(GmresState state, size_t k, double square) {
  const Arnoldi arnoldi = arnoldi_of(state, k);
  if (!isfinite(square)) return (Standing){0, not_finite};
  if (!rotate_column(arnoldi, state.steps[k], sqrt(square))) return (Standing){0, breakdown};
  const size_t steps = ++state.steps[k];
  return (Standing){magnitude(arnoldi.g[steps]), steps == state.restart ? end_of_cycle : running};
}

static void gmres_close(global const double* squares, GmresState state, Progress progress) {
  for (size_t k = 0; k < progress.count; ++k) {
    if (is_open(progress, k)) follow(progress, k, close_step(state, k, squares[k]));
  }
  end_iteration(progress);
}

static void gmres_solve(GmresState state, ulong count) {
  FOR_SHARE (k, count) solve(arnoldi_of(state, k), state.steps[k]);
}

static void gmres_iterate(GmresState state, Vectors directions, Vectors x) {
  const size_t k = own_number();
  add_combination(1, arnoldi_of(state, k).y, state.steps[k], directions, x);
}
