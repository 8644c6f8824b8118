#include "kernels/amg/prolongator.hpp"

#include "kernels/amg/hash.hpp"
#include "kernels/amg/members.hpp"
#include "kernels/sparse/row_loops.hpp"

namespace sparsec::kernels {
namespace {

/// A mode depends on others if less than this part of its square is left without them.
constexpr double least_new_part = 1e-12;

/// Turns the upper triangle of a Gram matrix into its Cholesky factor.
SPARSEC_PORTABLE void factor_in_place(Out<double> r, unsigned width) {
  for (unsigned i = 0; i < width; ++i) {
    const double whole = r[i * width + i];
    for (unsigned above = 0; above < i; ++above) {
      for (unsigned j = i; j < width; ++j)
        r[i * width + j] -= r[above * width + i] * r[above * width + j];
    }
    const double left = r[i * width + i];
    const double factor = left > least_new_part * whole ? 1 / std::sqrt(left) : 0;
    for (unsigned j = i; j < width; ++j) r[i * width + j] *= factor;
  }
}

/// The distinct aggregates that a row reaches, with its own first.
class Reach {
 public:
  SPARSEC_IN_LOOP explicit Reach(LocalIndex own) { place_of(own); }

  SPARSEC_PORTABLE unsigned count() const { return count_; }
  SPARSEC_PORTABLE bool is_too_wide() const { return count_ > Smoothing::widest; }
  SPARSEC_PORTABLE LocalIndex operator[](unsigned place) const { return seen_[place]; }

  /// Adds the aggregate if it is new. Stop once the reach is too wide.
  SPARSEC_IN_LOOP unsigned place_of(LocalIndex aggregate) {
    seen_[count_] = aggregate;
    unsigned place = first_guess(aggregate);
    while (seen_[place] != aggregate) ++place;
    count_ += static_cast<unsigned>(place == count_);
    return place;
  }

 private:
#ifdef __CUDACC__
  __device__ unsigned first_guess(LocalIndex /*aggregate*/) const { return 0; }
#else
  /// A CPU would mispredict the end of each search. The first place with this hash is mostly right.
  unsigned first_guess(LocalIndex aggregate) {
    const unsigned hash = fibonacci_hash(aggregate) >> 26U;
    const unsigned is_new = 1 & ~(hashes_ >> hash);
    hashes_ |= std::uint64_t{1} << hash;
    first_[is_new != 0 ? hash : 64] = count_;
    return first_[hash];
  }

  std::uint64_t hashes_ = 0;
  std::uint8_t first_[65];
#endif

  LocalIndex seen_[Smoothing::widest + 1];
  unsigned count_ = 0;
};

/// Fills up to `Batch` of the modes of a row at a time.
template <class V, unsigned Batch>
struct ProlongatorRow {
  using Real = RealOf<V>;

  Smoothing smoothing;
  typename FillProlongator<V>::Views v;

  SPARSEC_IN_LOOP void operator()(std::size_t task) const {
    const unsigned width = smoothing.width;
    const bool is_whole = Batch > 1 || width == 1;
    const std::size_t row = is_whole ? task : task / width;
    const unsigned first = is_whole ? 0 : task % width;
    const unsigned modes = Batch > 1 ? width : 1;
    const LocalIndex start = v.p.starts[row];
    const LocalIndex length = v.p.starts[row + 1] - start;
    if (length == 0) return;

    V sums[Smoothing::widest + 1][Batch];
    Reach reach(v.aggregates[row]);
    const auto add = [&](unsigned place, V factor, std::size_t column) {
      for (unsigned m = 0; m < modes; ++m)
        sums[place][m] += factor * static_cast<Real>(v.q[column * width + first + m]);
    };
    const auto clear = [&](unsigned place) {
      for (V& sum : sums[place]) sum = V{};
    };
    clear(0);
    bool is_smoothed = smoothing.weight != 0;
    const auto weight = static_cast<Real>(-smoothing.weight);
    for (const LocalIndex entry : v.a.pattern.entries_of(row)) {
      const LocalIndex column = v.a.pattern.columns[entry];
      if (!is_smoothed) break;
      if (v.aggregates[column] == no_column) continue;
      clear(reach.count());
      add(reach.place_of(v.aggregates[column]), weight * v.a.values[entry], column);
      is_smoothed = reach.count() * width <= length;
    }
    if (!is_smoothed) clear(0);
    add(0, V{1}, row);
    for (unsigned place = 0, at = start + first; place * width < length; ++place, at += width) {
      for (unsigned m = 0; m < modes; ++m) {
        v.p.columns[at + m] = reach[place] * width + first + m;
        v.p.values[at + m] = sums[place][m];
      }
    }
  }
};

}  // namespace

void FactorModes::run(const Backend& backend, Views v) const {
  const auto factor = SPARSEC_LAMBDA(std::size_t aggregate) {
    const Out<double> r = v.triangles.subspan(aggregate * width * width, width * width);
    for (unsigned i = 0; i < width; ++i) {
      for (unsigned j = 0; j < width; ++j) {
        double sum = 0;
        if (j >= i) {
          for (const std::size_t row : v.members.columns_of(aggregate))
            sum += v.modes[row * width + i] * v.modes[row * width + j];
        }
        r[i * width + j] = sum;
      }
    }
    factor_in_place(r, width);
  };
  for_each(backend, v.members.rows(), factor);
}

void OrthonormaliseModes::run(const Backend& backend, Views v) const {
  const auto solve = SPARSEC_LAMBDA(std::size_t row) {
    if (v.aggregates[row] == no_column) return;
    const In<double> r = v.triangles.subspan(std::size_t{v.aggregates[row]} * width * width);
    const Out<double> q = v.modes.subspan(row * width);
    for (unsigned j = 0; j < width; ++j) {
      double rest = q[j];
      for (unsigned i = 0; i < j; ++i) rest -= q[i] * r[i * width + j];
      q[j] = r[j * width + j] > 0 ? rest / r[j * width + j] : 0;
    }
  };
  for_each(backend, v.aggregates.size(), solve);
}

void CountProlongator::run(const Backend& backend, Views v) const {
  const auto count = SPARSEC_LAMBDA(std::size_t row) {
    v.lengths[row] = 0;
    if (row == v.a.rows() || v.aggregates[row] == no_column) return;
    v.lengths[row] = smoothing.width;
    if (smoothing.weight == 0) return;
    Reach reach(v.aggregates[row]);
    for (const LocalIndex column : v.a.columns_of(row)) {
      if (v.aggregates[column] != no_column) reach.place_of(v.aggregates[column]);
      if (reach.is_too_wide()) return;
    }
    v.lengths[row] = reach.count() * smoothing.width;
  };
  for_each_walk(backend, v.a, v.lengths.size(), count);
}

template <class V>
void FillProlongator<V>::run(const Backend& backend, Views v) const {
  const std::size_t rows = v.a.pattern.rows();
  if (smoothing.width == 1)
    return for_each_walk(backend, v.a.pattern, rows, ProlongatorRow<V, 1>{smoothing, v});
#ifdef __CUDACC__  // where a thread has no room for the sums of all modes
  for_each(backend, rows * smoothing.width, ProlongatorRow<V, 1>{smoothing, v});
#else
  for_each(backend, rows, ProlongatorRow<V, most_modes>{smoothing, v});
#endif
}

#define SPARSEC_INSTANTIATE(V) template struct FillProlongator<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
