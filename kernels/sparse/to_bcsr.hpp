// From CSR to blocks.
#pragma once

#include "kernels/sparse/bcsr.hpp"

namespace sparsec::kernels {

/// The blocks of each block row. A last, empty one turns their scan into an array of starts.
struct CountBlocks {
  static constexpr const char* name = "count blocks";
  BlockShape block;

  struct Views {
    CsrPattern csr;
    Out<LocalIndex> counts;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The values must be zero beforehand.
template <class T>
struct FillBcsr {
  static constexpr const char* name = "fill BCSR";
  BlockShape block;

  struct Views {
    CsrView<T> csr;
    In<LocalIndex> starts;
    Out<LocalIndex> columns;
    Out<T> values;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
