// From CSR to sliced ELLPACK: sort the rows, measure the slices, fill them.
#pragma once

#include "kernels/sparse/csr.hpp"
#include "kernels/sparse/slices.hpp"

namespace sparsec::kernels {

/// Keys that keep each row in its window, and put long rows first.
struct KeyRowsByLength {
  static constexpr const char* name = "key rows by length";
  static constexpr LocalIndex lengths = 2048;  ///< longer rows count as equal

  struct Views {
    CsrPattern csr;
    Out<std::uint64_t> keys;
    Out<LocalIndex> order;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Each slice's steps, and how many of them need high halves: all or none. A last, empty slice
/// turns the scans of these into arrays of starts.
struct MeasureSlices {
  static constexpr const char* name = "measure slices";

  struct Views {
    CsrPattern csr;
    In<LocalIndex> order;
    Out<LocalIndex> steps;
    Out<LocalIndex> high_steps;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

template <class T>
struct FillSell {
  static constexpr const char* name = "fill SELL";

  struct Views {
    CsrView<T> csr;
    In<LocalIndex> order;
    In<LocalIndex> starts;
    In<LocalIndex> high_starts;
    Out<std::uint16_t> rows;
    Out<LocalIndex> bases;
    Out<std::uint16_t> low;
    Out<std::uint16_t> high;
    Out<T> values;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
