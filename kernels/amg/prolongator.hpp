// The prolongator of smoothed aggregation (Vanek, Mandel and Brezina 1996).
//
// The modes B are the vectors that the matrix nearly annihilates, stored row by row. On each
// aggregate B = Q R. Q is the tentative prolongator, and R holds the next level's modes.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

constexpr unsigned most_modes = 8;

/// Finds each aggregate's R by Cholesky's factorisation of B^T B. A mode that depends on the
/// earlier ones there gets a row of zeros.
struct FactorModes {
  static constexpr const char* name = "factor modes";
  unsigned width;

  struct Views {
    CsrPattern members;  ///< the rows of each aggregate
    In<double> modes;
    Out<double> triangles;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Turns B into Q = B R^-1.
struct OrthonormaliseModes {
  static constexpr const char* name = "orthonormalise modes";
  unsigned width;

  struct Views {
    In<LocalIndex> aggregates;
    In<double> triangles;
    Out<double> modes;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// P = (I - weight A) Q. A row stays that of Q if it would reach more aggregates than `widest`.
struct Smoothing {
  static constexpr unsigned widest = 32;

  unsigned width;
  double weight;
};

/// The lengths of P's rows, then a 0.
struct CountProlongator {
  static constexpr const char* name = "count prolongator";
  Smoothing smoothing;

  struct Views {
    CsrPattern a;
    In<LocalIndex> aggregates;
    Out<LocalIndex> lengths;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

template <class V>
struct FillProlongator {
  static constexpr const char* name = "fill prolongator";
  Smoothing smoothing;

  struct Views {
    CsrView<V> a;
    In<LocalIndex> aggregates;
    In<double> q;
    CsrRoom<V> p;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
