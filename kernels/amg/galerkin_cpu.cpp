#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "kernels/amg/galerkin.hpp"
#include "kernels/primitives/loops_cpu.hpp"

namespace sparsec::kernels {
namespace {

constexpr std::size_t run_groups = 32;

/// Zeros that take memory only in the pages that are touched.
template <class T>
class LazyZeros {
 public:
  explicit LazyZeros(std::size_t count)
      : data_(static_cast<T*>(std::calloc(count + 1, sizeof(T)))) {
    if (!data_) throw std::bad_alloc();
  }

  T* get() const { return data_.get(); }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };
  std::unique_ptr<T, Free> data_;
};

/// One column of `Width` rows that have the same pattern.
template <class V, unsigned Width>
struct Stack {
  V of_row[Width];

  void add(const Stack& weights, V value) {
    for (unsigned k = 0; k < Width; ++k) of_row[k] += weights.of_row[k] * value;
  }
};

/// Rows that are being summed, with a slot for every column (Gustavson 1978).
template <class V, unsigned Width>
class RowSum {
 public:
  using Sum = Stack<V, Width>;

  explicit RowSum(std::size_t columns) : sums_(columns), is_used_(columns), used_(columns) {}

  /// Adds a row of the matrix, with a weight for each of these rows.
  [[gnu::always_inline]] void add(const Sum& weights, const CsrView<V>& matrix, LocalIndex row) {
    const std::size_t start = matrix.pattern.row_starts[row];
    const std::size_t length = matrix.pattern.length(row);
    const LocalIndex* const columns = matrix.pattern.columns.data() + start;
    const V* const values = matrix.values.data() + start;
    if constexpr (Width == 1) {
      if (length <= short_row && start + short_row <= matrix.values.size())
        return put_off(weights.of_row[0], columns, values, length);
    }
    add_terms(weights, columns, values, length);
  }

  /// The columns with a sum, in the order in which they came. `take` each, before adding more.
  std::span<const LocalIndex> close() {
    catch_up();
    return {used_.get(), std::exchange(length_, 0)};
  }

  Sum take(LocalIndex column) {
    is_used_.get()[column] = false;
    return std::exchange(sums_.get()[column], {});
  }

 private:
  static constexpr std::size_t short_row = 8;
  static constexpr std::size_t most_pending = 1024;

  /// The end of a short loop is mispredicted each time. So short rows are copied whole, with what
  /// follows them, and many are then added in one loop.
  [[gnu::always_inline]] void put_off(V weight, const LocalIndex* __restrict columns,
                                      const V* __restrict values, std::size_t length) {
    V terms[short_row];
    for (std::size_t k = 0; k < short_row; ++k) terms[k] = weight * values[k];
    std::memcpy(pending_columns_ + pending_, columns, short_row * sizeof(LocalIndex));
    std::memcpy(pending_values_ + pending_, terms, sizeof(terms));
    pending_ += length;
    if (pending_ >= most_pending) catch_up();
  }

  void catch_up() {
    add_terms({{1}}, pending_columns_, pending_values_, std::exchange(pending_, 0));
  }

  /// Whether a column is new cannot be predicted either, so that is noted in a mask.
  void add_terms(const Sum weights, const LocalIndex* columns, const V* values, std::size_t count) {
    Sum* const sums = sums_.get();
    bool* const is_used = is_used_.get();
    LocalIndex* next = used_.get() + length_;
    for (std::size_t first = 0; first < count; first += 64) {
      const std::size_t end = std::min(first + 64, count);
      std::uint64_t seen = ~std::uint64_t{0};
#pragma GCC unroll 4
      for (std::size_t k = end; k > first; --k) {
        const LocalIndex column = columns[k - 1];
        seen = 2 * seen + (std::exchange(is_used[column], true) ? 1 : 0);
        sums[column].add(weights, values[k - 1]);
      }
      for (std::uint64_t fresh = ~seen; fresh != 0; fresh &= fresh - 1)
        *next++ = columns[first + std::countr_zero(fresh)];
    }
    length_ = next - used_.get();
  }

  LazyZeros<Sum> sums_;
  LazyZeros<bool> is_used_;
  LazyZeros<LocalIndex> used_;
  std::size_t length_ = 0;
  LocalIndex pending_columns_[most_pending + short_row]{};
  V pending_values_[most_pending + short_row]{};
  std::size_t pending_ = 0;
};

/// Asks for the rows that a walk through this list will soon meet. They are scattered, and would
/// else take longer to come than to add.
template <class V>
[[gnu::always_inline]] inline void prefetch_rows(const CsrView<V>& matrix, In<LocalIndex> list,
                                                 std::size_t now) {
  constexpr std::size_t distance = 12;
  __builtin_prefetch(
      &matrix.pattern.row_starts[list[std::min(now + 2 * distance, list.size() - 1)]]);
  const LocalIndex start =
      matrix.pattern.row_starts[list[std::min(now + distance, list.size() - 1)]];
  for (const std::size_t ahead : {0, 16}) {
    __builtin_prefetch(matrix.pattern.columns.data() + start + ahead);
    __builtin_prefetch(matrix.values.data() + start + ahead);
  }
}

/// What one thread works with.
template <class V, unsigned Width>
struct Workbench {
  RowSum<V, Width> middle;
  RowSum<V, Width> last;
  FinishedRows<V> rows;

  /// Appends so many rows from `first` on, and returns their length.
  LocalIndex append(const GalerkinFactors<V>& factors, std::size_t first, unsigned count) {
    const auto [r, a, p] = factors;
    const std::size_t length = r.pattern.length(first);
    for (const LocalIndex entry : r.pattern.entries_of(first)) {
      prefetch_rows(a, r.pattern.columns, entry);
      Stack<V, Width> weights{};
      for (unsigned k = 0; k < std::min(count, Width); ++k)
        weights.of_row[k] = r.values[entry + k * length];
      middle.add(weights, a, r.pattern.columns[entry]);
    }
    const auto met = middle.close();
    for (std::size_t k = 0; k < met.size(); ++k) {
      prefetch_rows(p, met, k);
      last.add(middle.take(met[k]), p, met[k]);
    }

    const auto columns = last.close();
    const std::size_t start = rows.values.size();
    rows.values.resize(start + count * columns.size());
    for (unsigned k = 0; k < count; ++k)
      rows.columns.insert(rows.columns.end(), columns.begin(), columns.end());
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const Stack<V, Width> sums = last.take(columns[place]);
      for (unsigned k = 0; k < std::min(count, Width); ++k)
        rows.values[start + k * columns.size() + place] = sums.of_row[k];
    }
    return columns.size();
  }
};

template <unsigned Width, class V>
void multiply_rows(const Cpu& cpu, const CountGalerkin<V>& kernel,
                   const typename CountGalerkin<V>::Views& v) {
  const std::size_t rows = v.factors.r.pattern.rows();
  const unsigned alike = Width == 1 ? 1 : kernel.alike;
  const std::size_t run_rows = run_groups * alike;
  kernel.finished->resize(divide_up(rows, run_rows));
  std::vector<Workbench<V, Width>> benches;
  benches.reserve(cpu.threads);
  for (int thread = 0; thread < cpu.threads; ++thread) {
    benches.push_back(
        {RowSum<V, Width>(v.factors.p.pattern.rows()), RowSum<V, Width>(kernel.columns)});
  }

  std::atomic<std::uint64_t> total = 0;
  for_each_piece(cpu, kernel.finished->size(), [&](std::size_t run) {
    if (total > kernel.most) return;
    auto& bench = benches[omp_get_thread_num()];
    bench.rows.first = run * run_rows;
    for (std::size_t row = bench.rows.first; row < std::min(rows, (run + 1) * run_rows);
         row += alike)
      std::fill_n(&v.lengths[row], alike, bench.append(v.factors, row, alike));
    total += bench.rows.columns.size();
    (*kernel.finished)[run] = bench.rows;
    bench.rows.columns.clear();
    bench.rows.values.clear();
  });
  v.lengths[rows] = 0;
  v.total[0] = total;
}

}  // namespace

template <class V>
void CountGalerkin<V>::run(const Cpu& cpu, Views v) const {
  if constexpr (!is_complex<V>) {
    if (alike > 1 && alike <= 4) return multiply_rows<4>(cpu, *this, v);
    if (alike > 1 && alike <= 8) return multiply_rows<8>(cpu, *this, v);
  }
  multiply_rows<1>(cpu, *this, v);
}

template <class V>
void FillGalerkin<V>::run(const Cpu& cpu, Views v) const {
  for_each_piece(cpu, finished->size(), [&](std::size_t run) {
    const LocalIndex start = v.product.starts[(*finished)[run].first];
    std::ranges::copy((*finished)[run].columns, v.product.columns.begin() + start);
    std::ranges::copy((*finished)[run].values, v.product.values.begin() + start);
  });
}

#define SPARSEC_INSTANTIATE(V)      \
  template struct CountGalerkin<V>; \
  template struct FillGalerkin<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
