// The inverse of the coarsest matrix, by Gauss-Jordan elimination in double precision.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// `dense` is square, row by row, and must be all zeros.
template <class V>
struct ScatterDense {
  static constexpr const char* name = "scatter dense";

  struct Views {
    CsrView<V> a;
    Out<WideOf<V>> dense;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// One step of the elimination; after one for each pivot, in any order, the matrix is inverted. A
/// pivot that is lost in the `noise` counts as 1, which grounds a singular matrix at this unknown.
/// So does a negative one that is not far above it, since it would spoil a definite matrix.
template <class Wide>
struct EliminateDense {
  static constexpr const char* name = "eliminate dense";
  std::size_t size;
  std::size_t pivot;
  double noise;

  struct Views {
    In<Wide> before;
    Out<Wide> after;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The first rows of a dense matrix of this size, as compressed rows.
template <class V>
struct CompressDense {
  static constexpr const char* name = "compress dense";
  LocalIndex size;

  struct Views {
    In<WideOf<V>> dense;
    Out<LocalIndex> starts;
    Out<LocalIndex> columns;
    Out<V> values;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
