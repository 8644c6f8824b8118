// A warp takes a row, and sums it in two hash tables in shared memory. The terms come 32 at a time,
// in storage order, whatever rows they belong to. Terms for one column are added in the order of
// their lanes, so the bits do not depend on which lane wins a slot.
//
// No row is too long. The table of R A is emptied into the other whenever it is full, and a row of
// the product that does not fit is made in several passes, each for a share of the columns.
#include <algorithm>
#include <bit>

#include "kernels/amg/galerkin.hpp"
#include "kernels/amg/hash.hpp"
#include "kernels/primitives/elements.hpp"
#include "kernels/sparse/product.cuh"

namespace sparsec::kernels {
namespace {

constexpr LocalIndex vacant = ~LocalIndex{0};

template <class V>
__device__ V from_lane(V value, unsigned lane) {
  if constexpr (is_complex<V>) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
  } else {
    return __shfl_sync(all_lanes, value, lane);
  }
}

/// One lane's part of a step. A lane with nothing to give has a vacant column.
template <class V>
struct Term {
  LocalIndex column = vacant;
  V value{};
};

/// All lanes call each method together. Without `Sums`, it holds the columns only.
template <class V, bool Sums>
class Table {
 public:
  static constexpr std::size_t slot_bytes =
      (Sums ? sizeof(V) : 0) + sizeof(LocalIndex) + sizeof(std::uint16_t);

  __device__ Table(std::byte* memory, unsigned slots)
      : sums_(reinterpret_cast<V*>(memory)),
        columns_(reinterpret_cast<LocalIndex*>(sums_ + (Sums ? slots : 0))),
        order_(reinterpret_cast<std::uint16_t*>(columns_ + slots)),
        slots_(slots) {
    for (unsigned slot = threadIdx.x; slot < slots; slot += warp_size) columns_[slot] = vacant;
    __syncwarp();
  }

  __device__ unsigned count() const { return count_; }

  /// If not, one more step fits.
  __device__ bool is_full() const { return count_ > slots_ - slots_ / 8 - warp_size; }

  __device__ void add(Term<V> term) {
    if constexpr (Sums) term = merged(term);
    bool is_new = false;
    unsigned slot = __umulhi(fibonacci_hash(term.column), slots_);
    if (term.column != vacant) {
      for (;; slot = (slot + 1) & (slots_ - 1)) {
        const LocalIndex found = atomicCAS(&columns_[slot], vacant, term.column);
        is_new = found == vacant;
        if (is_new || found == term.column) break;
      }
      if constexpr (Sums) sums_[slot] = is_new ? term.value : sums_[slot] + term.value;
    }
    const unsigned newcomers = __ballot_sync(all_lanes, is_new);
    if (is_new) order_[count_ + __popc(newcomers & lanes_before())] = slot;
    count_ += __popc(newcomers);
    __syncwarp();
  }

  /// Calls take(place, term) for the entries, 32 at a time, and leaves the table empty.
  template <class Take>
  __device__ void drain(const Take& take) {
    for (unsigned place = threadIdx.x; place - threadIdx.x < count_; place += warp_size) {
      Term<V> term;
      if (place < count_) {
        const unsigned slot = order_[place];
        term.column = columns_[slot];
        if constexpr (Sums) term.value = sums_[slot];
        columns_[slot] = vacant;
      }
      take(place, term);
    }
    count_ = 0;
    __syncwarp();
  }

 private:
  static __device__ unsigned lanes_before() { return (1U << threadIdx.x) - 1; }

  /// Of the lanes that have one column, the first gets the sum, and the others nothing.
  static __device__ Term<V> merged(Term<V> term) {
    const unsigned peers = __match_any_sync(all_lanes, term.column);
    const bool leads = term.column != vacant && (peers & lanes_before()) == 0;
    V sum = term.value;
    for (unsigned rest = leads ? peers & (peers - 1) : 0; __any_sync(all_lanes, rest != 0);
         rest &= rest - 1) {
      const V other = from_lane(term.value, __ffs(rest) - 1);
      if (rest != 0) sum += other;
    }
    return {leads ? term.column : vacant, sum};
  }

  V* sums_;
  LocalIndex* columns_;
  std::uint16_t* order_;  ///< the slots in use, as they were taken
  unsigned slots_;
  unsigned count_ = 0;
};

/// Each lane gives a row of the matrix, as a term's column, and a weight. Calls take(term) for the
/// entries of all those rows, weighted.
template <bool Sums, class V, class Take>
__device__ void expand(const CsrView<V>& matrix, Term<V> source, const Take& take) {
  const bool has_row = source.column != vacant;
  const LocalIndex start = has_row ? cached(matrix.pattern.row_starts[source.column]) : 0;
  const LocalIndex stop = has_row ? cached(matrix.pattern.row_starts[source.column + 1]) : 0;
  const unsigned end = warp_running_sum(stop - start);
  const unsigned total = from_lane(end, warp_size - 1);
  struct Loaded {
    Term<V> term;
    V weight{};
  };
  const auto load = [&](unsigned place) {
    const unsigned holder = lane_holding(place, end);
    const LocalIndex entry = from_lane(stop - end, holder) + place;
    Loaded loaded;
    if constexpr (Sums) loaded.weight = from_lane(source.value, holder);
    if (place >= total) return loaded;
    loaded.term.column = cached(matrix.pattern.columns[entry]);
    if constexpr (Sums) loaded.term.value = cached(matrix.values[entry]);
    return loaded;
  };
  // The next step's loads are in flight while this one is taken.
  Loaded next = load(threadIdx.x);
  for (unsigned end_of_step = warp_size; end_of_step - warp_size < total;
       end_of_step += warp_size) {
    const Loaded now = next;
    if (end_of_step < total) next = load(end_of_step + threadIdx.x);
    take(Term<V>{now.term.column, now.weight * now.term.value});
  }
}

struct TableSizes {
  unsigned middle;
  unsigned last;
};

/// Sums the columns of one share of a row in `last`, unless that gets full.
template <class V, bool Sums>
__device__ void sum_share(const GalerkinFactors<V>& factors, std::size_t row, unsigned share,
                          unsigned shares, Table<V, Sums>& middle, Table<V, Sums>& last) {
  const auto pass_on = [&] {
    middle.drain([&](unsigned /*place*/, Term<V> source) {
      expand<Sums>(factors.p, source, [&](Term<V> term) {
        if ((term.column & (shares - 1)) != share) term.column = vacant;
        if (!last.is_full()) last.add(term);
      });
    });
  };
  const LocalIndex end = factors.r.pattern.row_starts[row + 1];
  for (LocalIndex first = factors.r.pattern.row_starts[row]; first < end; first += warp_size) {
    const LocalIndex entry = first + threadIdx.x;
    Term<V> source;
    if (entry < end) source = {factors.r.pattern.columns[entry], factors.r.values[entry]};
    expand<Sums>(factors.a, source, [&](Term<V> term) {
      if (middle.is_full()) pass_on();
      middle.add(term);
    });
  }
  pass_on();
}

/// Calls the output's emit(row, place, term) for the entries of each row, and then its close(row,
/// length). Its finish() comes after the warp's last row.
template <class V, bool Sums, class Output>
__global__ void __launch_bounds__(warp_size, 32)
    multiply_rows(const GalerkinFactors<V> factors, const TableSizes sizes, Output output) {
  extern __shared__ __align__(16) std::byte memory[];
  Table<V, Sums> middle(memory, sizes.middle);
  Table<V, Sums> last(memory + sizes.middle * Table<V, Sums>::slot_bytes, sizes.last);
  for (std::size_t row = blockIdx.x * output.stride; row < factors.r.pattern.rows();
       row += gridDim.x * output.stride) {
    LocalIndex length = 0;
    for (unsigned share = 0, shares = 1; share < shares;) {
      sum_share(factors, row, share, shares, middle, last);
      const bool fits = !last.is_full();
      const unsigned count = last.count();
      last.drain([&](unsigned place, Term<V> term) {
        if (fits && term.column != vacant) output.emit(row, length + place, term);
      });
      length = fits ? length + count : 0;
      share = fits ? share + 1 : 0;
      shares = fits ? shares : 2 * shares;
    }
    output.close(row, length);
  }
  output.finish();
}

template <class V>
struct Counter {
  unsigned stride;  ///< rows that are alike are counted once
  Out<LocalIndex> lengths;
  Out<std::uint64_t> total;
  unsigned long long sum = 0;

  __device__ void emit(std::size_t /*row*/, LocalIndex /*place*/, Term<V> /*term*/) const {}
  __device__ void close(std::size_t row, LocalIndex length) {
    if (threadIdx.x < stride) lengths[row + threadIdx.x] = length;
    sum += length * stride;
  }
  __device__ void finish() const {
    if (threadIdx.x == 0) atomicAdd(reinterpret_cast<unsigned long long*>(total.data()), sum);
  }
};

template <class V>
struct Filler {
  static constexpr unsigned stride = 1;
  CsrRoom<V> product;

  __device__ void emit(std::size_t row, LocalIndex place, Term<V> term) const {
    product.columns[product.starts[row] + place] = term.column;
    product.values[product.starts[row] + place] = term.value;
  }
  __device__ void close(std::size_t /*row*/, LocalIndex /*length*/) const {}
  __device__ void finish() const {}
};

/// Larger tables repeat less work, and leave room for fewer warps.
template <class V>
TableSizes sizes_for(const GalerkinFactors<V>& factors, double product_length) {
  const auto mean_length = [](const CsrView<V>& matrix) {
    return static_cast<double>(matrix.values.size()) / (matrix.pattern.rows() + 1.0);
  };
  const auto slots = [](double entries, unsigned least, unsigned most) {
    return std::bit_ceil(static_cast<unsigned>(std::clamp<double>(entries, least, most)));
  };
  const double middle = 8 * std::sqrt(mean_length(factors.r) * mean_length(factors.a));
  const double last = product_length > 0 ? 2.5 * product_length : middle / 2;
  // Rows of a few thousand entries are few, so the warps that fit are enough.
  return {slots(middle > 2048 ? 2 * middle : middle, 256, 16384), slots(last, 128, 2048)};
}

template <bool Sums, class V, class Output>
void launch(const Cuda& cuda, const GalerkinFactors<V>& factors, TableSizes sizes, Output output) {
  // Several blocks for each that is resident even out the rows' costs.
  const unsigned blocks = std::clamp<std::size_t>(factors.r.pattern.rows() / output.stride, 1,
                                                  256 * cuda.multiprocessors);
  int device = 0;
  int most_bytes = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  const auto bytes = [&] {
    return static_cast<int>((sizes.middle + sizes.last) * Table<V, Sums>::slot_bytes);
  };
  while (bytes() > most_bytes && sizes.middle > 256) sizes.middle /= 2;
  constexpr auto kernel = multiply_rows<V, Sums, Output>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes);
  kernel<<<blocks, warp_size, bytes(), cuda.stream>>>(factors, sizes, output);
}

}  // namespace

template <class V>
void CountGalerkin<V>::run(const Cuda& cuda, Views v) const {
  Clear<LocalIndex>{}.run(cuda, {v.lengths.last(1)});
  Clear<std::uint64_t>{}.run(cuda, {v.total});
  launch<false>(cuda, v.factors, sizes_for(v.factors, 0), Counter<V>{alike, v.lengths, v.total});
}

template <class V>
void FillGalerkin<V>::run(const Cuda& cuda, Views v) const {
  const double length = static_cast<double>(v.product.values.size()) / v.product.starts.size();
  launch<true>(cuda, v.factors, sizes_for(v.factors, length), Filler<V>{v.product});
}

#define SPARSEC_INSTANTIATE(V)                                   \
  template void CountGalerkin<V>::run(const Cuda&, Views) const; \
  template void FillGalerkin<V>::run(const Cuda&, Views) const;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
