// The two formats that keep rows in slices. A slice is stored in steps, each with one entry of
// every row, so that a warp or a vector unit takes a step at a time. Missing entries are zeros.
#pragma once

#include <cstdint>

#include "kernels/sparse/product.hpp"

namespace sparsec::kernels {

constexpr std::size_t slice_rows = 32;

/// Diagonals: each is one step of every slice, and no columns are stored.
template <class T>
struct DiaView {
  static constexpr const char* product_name = "DIA product";

  In<LocalIndex> diagonals;  ///< column - row + (rows - 1), rising
  In<T> values;
};

/// Rows are sorted by length within windows of this many. Longer windows pad less, but scatter the
/// reads of x and the writes of y.
constexpr std::size_t sell_window = 1024;

/// Sliced ELLPACK with sorted rows (Kreutzer et al. 2014). A column is its step's base plus an
/// offset. Only slices with an offset beyond 16 bits store the high halves.
template <class T>
struct SellView {
  static constexpr const char* product_name = "SELL product";

  In<std::uint16_t> rows;      ///< the row at each place, counted from the start of its window
  In<LocalIndex> starts;       ///< each slice's first step, then the number of steps
  In<LocalIndex> high_starts;  ///< the same for the steps in `high`
  In<LocalIndex> bases;
  In<std::uint16_t> low;
  In<std::uint16_t> high;
  In<T> values;
};

template <class T>
void multiply(const Cpu& cpu, const DiaView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const Cuda& cuda, const DiaView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const OpenCl& device, const DiaView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const Cpu& cpu, const SellView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const Cuda& cuda, const SellView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const OpenCl& device, const SellView<T>& a, const Operands<T>& v);

}  // namespace sparsec::kernels
