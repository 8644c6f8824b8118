// The DIA and SELL products on a CUDA device: a thread per row, and so a warp per slice.
#include "kernels/sparse/product.cuh"
#include "kernels/sparse/slices.hpp"

namespace sparsec::kernels {
namespace {

static_assert(slice_rows == warp_size);
constexpr unsigned block_threads = 256;

/// The row at one place of a DIA matrix.
template <class T>
struct DiaRow {
  using View = DiaView<T>;
  LocalIndex index;
  unsigned steps;
  const T* values;
  const LocalIndex* diagonals;
  LocalIndex last;

  __device__ DiaRow(const View& a, LocalIndex place, LocalIndex rows)
      : index(place),
        steps(a.diagonals.size()),
        values(a.values.data() + place / slice_rows * slice_rows * steps + place % slice_rows),
        diagonals(a.diagonals.data()),
        last(rows - 1) {}

  /// Beyond either edge of the matrix, the zero that is stored meets the last element of x.
  template <class Use>
  __device__ void with_columns(const Use& use) const {
    use([&](unsigned step) { return min(index - last + cached(diagonals[step]), last); });
  }
};

template <class T>
struct SellRow {
  using View = SellView<T>;
  LocalIndex index;
  unsigned steps;
  const T* values;
  const LocalIndex* bases;
  const std::uint16_t* low;
  const std::uint16_t* high;

  __device__ SellRow(const View& a, LocalIndex place, LocalIndex /*rows*/) {
    const unsigned slice = place / slice_rows;
    const unsigned lane = place % slice_rows;
    const LocalIndex start = cached(a.starts[slice]);
    const LocalIndex high_start = cached(a.high_starts[slice]);
    const bool is_wide = cached(a.high_starts[slice + 1]) != high_start;
    index = place / sell_window * sell_window + stream_in(a.rows[place]);
    steps = cached(a.starts[slice + 1]) - start;
    values = a.values.data() + start * slice_rows + lane;
    bases = a.bases.data() + start;
    low = a.low.data() + start * slice_rows + lane;
    high = is_wide ? a.high.data() + high_start * slice_rows + lane : nullptr;
  }

  /// Calls use(the function from a step to its column). A branch within it would hold up the loads.
  template <class Use>
  __device__ void with_columns(const Use& use) const {
    const auto narrow = [&](unsigned step) {
      return cached(bases[step]) + stream_in(low[step * slice_rows]);
    };
    if (high == nullptr) return use(narrow);
    use([&](unsigned step) {
      return narrow(step) + (LocalIndex{stream_in(high[step * slice_rows])} << 16U);
    });
  }
};

/// Adds a row times the first of the vectors at x, which are `pitch` apart, to as many sums. The
/// loads of a batch of steps are all issued before any is used.
template <unsigned Batch, unsigned Tile, class T, class Row, class ColumnOf>
__device__ void multiply_row(const Row& row, const ColumnOf& column_of, const T* x,
                             std::size_t pitch, unsigned vectors, T (&sums)[Tile]) {
  for (unsigned first = 0; first < row.steps; first += Batch) {
    LocalIndex column[Batch];
    T value[Batch];
#pragma unroll
    for (unsigned s = 0; s < Batch; ++s) {
      const bool is_there = first + s < row.steps;
      value[s] = is_there ? stream_in(row.values[(first + s) * slice_rows]) : T{};
      column[s] = column_of(is_there ? first + s : first);
    }
#pragma unroll
    for (unsigned k = 0; k < Tile; ++k) {
      if (k > 0 && k >= vectors) break;
#pragma unroll
      for (unsigned s = 0; s < Batch; ++s) {
        sums[k] += value[s] * cached(x[k * pitch + column[s]]);
      }
    }
  }
}

template <class T, class Row, unsigned Tile, unsigned Batch, unsigned Blocks>
__global__ void __launch_bounds__(block_threads, Blocks)
    multiply_slices(const typename Row::View a, const Operands<T> v,
                    const GridSum<double> grid_sum) {
  if (v.halts.all()) return;
  const unsigned count = Tile == 1 ? 1 : v.x.count();
  double form = 0;
  for (const std::size_t place : Share(v.y.length())) {
    const Row row(a, place, v.y.length());
    for (unsigned first = 0; first < count; first += Tile) {
      T sums[Tile]{};
      row.with_columns([&](const auto& column_of) {
        multiply_row<Batch>(row, column_of, v.x[first].data(), v.x.shape.pitch, count - first,
                            sums);
      });
#pragma unroll
      for (unsigned k = 0; k < Tile; ++k) {
        if (first + k < count) v.y[first + k][row.index] = sums[k];
      }
      if (Tile == 1) form += real_product(cached(v.x[0][row.index]), sums[0]);
    }
  }
  sum_form(v, grid_sum, form);
}

template <class T, class Row, unsigned Tile, unsigned Batch, unsigned Blocks>
void launch(const Cuda& cuda, const typename Row::View& a, const Operands<T>& v) {
  constexpr auto kernel = multiply_slices<T, Row, Tile, Batch, Blocks>;
  // A thread per row streams best, but each block that there is adds to the cost of the form.
  const unsigned blocks = v.form.empty()
                              ? v.y.length() / block_threads + 1
                              : resident_blocks<kernel, block_threads>(cuda, v.y.length());
  kernel<<<blocks, block_threads, 0, cuda.stream>>>(a, v, GridSum<double>(cuda, blocks));
}

/// The batches and the blocks per multiprocessor trade one thread's loads in flight against the
/// number of threads. Eight vectors at a time are what the registers hold.
template <class T, class Row>
void multiply_rows(const Cuda& cuda, const typename Row::View& a, const Operands<T>& v) {
  if (v.x.count() == 1) return launch<T, Row, 1, 7, is_complex<T> ? 4 : 5>(cuda, a, v);
  launch<T, Row, 8, 4, is_complex<T> ? 2 : 4>(cuda, a, v);
}

}  // namespace

template <class T>
void multiply(const Cuda& cuda, const DiaView<T>& a, const Operands<T>& v) {
  multiply_rows<T, DiaRow<T>>(cuda, a, v);
}

template <class T>
void multiply(const Cuda& cuda, const SellView<T>& a, const Operands<T>& v) {
  multiply_rows<T, SellRow<T>>(cuda, a, v);
}

#define SPARSEC_INSTANTIATE(T)                                                \
  template void multiply(const Cuda&, const DiaView<T>&, const Operands<T>&); \
  template void multiply(const Cuda&, const SellView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
