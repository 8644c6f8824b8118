// Where each entry has its own column, a core runs out of loads before it runs out of bandwidth. So
// the CSR and SELL products interleave their vectors, and one entry meets several in one cache
// line.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/vector/views.hpp"

namespace sparsec::kernels {

/// Vectors `first` to `first + count`, interleaved, and padded to `Width` of them.
template <class T, std::size_t Width>
struct Bundle {
  using Sums = std::array<T, Width>;

  const T* x;
  std::size_t first;
  std::size_t count;

  /// The same, with columns counted from this one.
  Bundle from(std::size_t column) const { return {x + column * Width, first, count}; }

  [[gnu::always_inline]] void add(Sums& sums, T value, std::size_t column) const {
    if constexpr (Width == 1) {
      sums[0] += value * x[column];
    } else {
#pragma omp simd
      for (std::size_t k = 0; k < Width; ++k) sums[k] += value * x[column * Width + k];
    }
  }

  [[gnu::always_inline]] void store(const Sums& sums, const VectorsOut<T>& y,
                                    std::size_t row) const {
    for (std::size_t k = 0; k < (Width == 1 ? 1 : count); ++k) y[first + k][row] = sums[k];
  }

  /// A row's part of the form, which only a single vector has.
  [[gnu::always_inline]] double form(const Sums& sums, std::size_t row) const {
    return Width == 1 ? real_product(x[row], sums[0]) : 0;
  }
};

template <class T>
class Bundles {
 public:
  Bundles(const Cpu& cpu, VectorsIn<T> x)
      : x_(x),
        bundles_((x.count() + width - fewest) / width),
        interleaved_(cpu.scratch->take<T>(bundles_ * width * x.length())) {
    if (bundles_ == 0) return;
    for_each_share(cpu, bundles_, x.length(), [&](std::size_t bundle, Share share) {
      T* const to = start_of(bundle);
      for (const std::size_t i : share) {
        for (std::size_t k = 0; k < width; ++k)
          to[i * width + k] = x[std::min(bundle * width + k, x.count() - 1)][i];
      }
    });
  }

  /// The sum of body(bundle) over the wide bundles, and those of the vectors that are left over.
  template <class Body>
  double sum(const Body& body) const {
    double total = 0;
    for (std::size_t bundle = 0; bundle < bundles_; ++bundle) {
      const std::size_t first = bundle * width;
      total += body(Bundle<T, width>{start_of(bundle), first, std::min(width, x_.count() - first)});
    }
    for (std::size_t k = bundles_ * width; k < x_.count(); ++k)
      total += body(Bundle<T, 1>{x_[k].data(), k, 1});
    return total;
  }

 private:
  static constexpr std::size_t width = 8;
  static constexpr std::size_t fewest = 4;  ///< fewer vectors are faster one by one

  T* start_of(std::size_t bundle) const {
    return interleaved_.data() + bundle * width * x_.length();
  }

  VectorsIn<T> x_;
  std::size_t bundles_;
  std::span<T> interleaved_;
};

}  // namespace sparsec::kernels
