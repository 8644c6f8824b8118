// Every level of a hierarchy is scaled to a diagonal of ones. Its entries then fit single precision
// in any units, and neither smoothing nor the strength of a coupling needs the diagonal.
//
// T is the scalar type of a system, and V that of its cycle.
#pragma once

#include "kernels/sparse/csr.hpp"

/// Expands `instantiate(T, V)` for each such pair.
#define SPARSEC_FOR_EACH_CYCLE(instantiate)                                        \
  instantiate(float, float) instantiate(double, float) instantiate(double, double) \
      instantiate(::sparsec::Complex, ::sparsec::Complex)

namespace sparsec::kernels {

/// The factor f of each row for which f a |f| = 1, where a is its diagonal entry.
///
/// A coarse a is the energy of a row of the restriction, and a sum whose terms are as large as that
/// row's squared norm. If no more than a `negligible` part of that is left, it is all rounding:
/// then f is 0, which takes the unknown out of the system.
template <class T, class V>
struct FindUnitFactors {
  static constexpr const char* name = "find unit factors";
  double negligible;

  struct Views {
    CsrView<T> a;
    CsrView<V> restriction;  ///< empty for the first level
    Out<V> factors;
    Out<double> least;  ///< of those parts, leaving out zeros
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// scaled = diag(left) a diag(|right|), in place if need be. A side without factors is left as it
/// is. With both, the diagonal is set to 1.
template <class T, class V>
struct ScaleEntries {
  static constexpr const char* name = "scale entries";

  struct Views {
    CsrView<T> a;
    In<V> left;
    In<V> right;
    Out<V> scaled;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Divides each row of `width` modes by its |factor|, as the scaled matrix's unknowns are. If no
/// modes are given, they are constant in each of the `width` unknowns of a node.
template <class V>
struct ScaleModes {
  static constexpr const char* name = "scale modes";
  unsigned width;

  struct Views {
    In<V> factors;
    In<double> given;
    Out<double> modes;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// b = diag(factors) r[k], or with their magnitudes.
template <class T, class V>
struct EnterCycle {
  static constexpr const char* name = "enter cycle";
  std::size_t k;
  bool by_magnitudes;

  struct Views {
    In<V> factors;
    VectorsIn<T> r;
    Out<V> b;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// z[k] = diag(|factors|) x
template <class T, class V>
struct LeaveCycle {
  static constexpr const char* name = "leave cycle";
  std::size_t k;

  struct Views {
    In<V> factors;
    In<V> x;
    VectorsOut<T> z;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
