// What the CPU's products by diagonals share. Highway includes it once per instruction set.
#if defined(SPARSEC_SLICE_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSEC_SLICE_SUMS_INL
#undef SPARSEC_SLICE_SUMS_INL
#else
#define SPARSEC_SLICE_SUMS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "kernels/sparse/slices.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The sums of one slice's rows, which stay in registers.
template <class T>
class SliceSums {
 public:
  HWY_INLINE SliceSums() {
    for (Vector& sum : sums_) sum = hn::Zero(Tag());
  }

  HWY_INLINE void add(const T* values, const T* x) {
    for (std::size_t v = 0; v < vectors; ++v)
      sums_[v] = hn::MulAdd(load(values, v), load(x, v), sums_[v]);
  }

  HWY_INLINE void store(T* y) const {
    for (std::size_t v = 0; v < vectors; ++v) hn::StoreU(sums_[v], Tag(), y + v * lanes);
  }

 private:
  using Tag = hn::CappedTag<T, slice_rows>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag());
  static constexpr std::size_t vectors = slice_rows / lanes;

  static HWY_INLINE Vector load(const T* from, std::size_t v) {
    return hn::LoadU(Tag(), from + v * lanes);
  }

  Vector sums_[vectors];
};

/// Highway has no complex lanes, so these are left to the compiler.
template <>
class SliceSums<Complex> {
 public:
  HWY_INLINE void add(const Complex* values, const Complex* x) {
#pragma omp simd
    for (std::size_t lane = 0; lane < slice_rows; ++lane) sums_[lane] += values[lane] * x[lane];
  }

  HWY_INLINE void store(Complex* y) const { std::copy_n(sums_, slice_rows, y); }

 private:
  Complex sums_[slice_rows]{};
};

/// For one real vector, AMD's cores with AVX2 stream the diagonals faster when left to themselves.
HWY_INLINE bool gains_by_prefetching([[maybe_unused]] std::size_t vectors) {
#if HWY_TARGET == HWY_AVX2
  return vectors > 1 || !__builtin_cpu_is("amd");
#else
  return true;
#endif
}

}  // namespace sparsec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
