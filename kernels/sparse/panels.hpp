// A square matrix cut into panels of columns, which are stacked into one tall CSR matrix. Row i of
// panel p is its row p * rows + i.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// How many entries lie further than `reach` from the diagonal.
struct CountFarEntries {
  static constexpr const char* name = "count far entries";
  LocalIndex reach;

  struct Views {
    CsrPattern csr;
    Out<std::size_t> count;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The lengths of the tall matrix's rows, and a last 0 that turns their scan into an array of
/// starts.
struct MeasurePanels {
  static constexpr const char* name = "measure panels";
  std::size_t width;

  struct Views {
    CsrPattern csr;
    Out<LocalIndex> lengths;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

template <class T>
struct FillPanels {
  static constexpr const char* name = "fill panels";

  struct Views {
    CsrView<T> csr;
    In<LocalIndex> starts;
    Out<LocalIndex> columns;
    Out<T> values;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Completes a product: y is the sum of the panels' parts.
template <class T>
struct SumPanels {
  static constexpr const char* name = "sum panels";

  struct Views {
    VectorsIn<T> parts;
    Operands<T> operands;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
