// Kernels that help to find how far a matrix's eigenvalues reach.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// The largest sum of magnitudes in a row, which no eigenvalue exceeds. With `width` modes, each
/// unknown is first measured in units of their size there.
template <class V>
struct BoundSpectrum {
  static constexpr const char* name = "bound spectrum";
  unsigned width;

  struct Views {
    CsrView<V> a;
    In<double> modes;
    Out<double> bound;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Numbers between -1 and 1 that depend only on the global row.
template <class V>
struct FillNoise {
  static constexpr const char* name = "fill noise";
  GlobalIndex first_row;

  struct Views {
    Out<V> x;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
