// From CSR to diagonals.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// Sets used[column - row + (rows - 1)] to 1 for each entry.
struct FlagDiagonals {
  static constexpr const char* name = "flag diagonals";

  struct Views {
    CsrPattern csr;
    Out<LocalIndex> used;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

template <class T>
struct FillDia {
  static constexpr const char* name = "fill DIA";

  struct Views {
    CsrView<T> csr;
    In<LocalIndex> diagonals;
    Out<T> values;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
