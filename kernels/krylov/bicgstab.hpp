// The vector work of BiCGStab (van der Vorst 1992), preconditioned from the right.
#pragma once

#include "kernels/krylov/progress.hpp"

namespace sparsec::kernels {

/// Two sums that are taken in one pass.
template <class T>
struct DotAndSquare {
  WideOf<T> dot;
  double square;

  friend SPARSEC_PORTABLE DotAndSquare operator+(const DotAndSquare& a, const DotAndSquare& b) {
    return {a.dot + b.dot, a.square + b.square};
  }
};

/// The scalars of an iteration, one of each per right-hand side.
template <class T>
struct BicgstabScalars {
  Halts halts;
  In<WideOf<T>> rhos;    ///< shadow^H r
  In<WideOf<T>> sigmas;  ///< shadow^H v
};

/// r -= alpha v, with alpha = rho / sigma.
template <class T>
struct BicgstabHalfStep {
  static constexpr const char* name = "BiCGStab half step";

  struct Views {
    BicgstabScalars<T> scalars;
    VectorsIn<T> v;
    VectorsOut<T> r;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// t^H r and |t|^2, whose ratio is omega.
template <class T>
struct BicgstabMeasure {
  static constexpr const char* name = "BiCGStab measure";

  struct Views {
    Halts halts;
    VectorsIn<T> t;
    VectorsIn<T> r;
    Out<DotAndSquare<T>> slopes;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// x += alpha y + omega z and r -= omega t, with shadow^H r and |r|^2 of the new r.
template <class T>
struct BicgstabFullStep {
  static constexpr const char* name = "BiCGStab full step";

  struct Views {
    BicgstabScalars<T> scalars;
    In<DotAndSquare<T>> slopes;
    VectorsIn<T> shadow;
    VectorsIn<T> y;
    VectorsIn<T> z;
    VectorsIn<T> t;
    VectorsOut<T> x;
    VectorsOut<T> r;
    Out<DotAndSquare<T>> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// p = r + beta (p - omega v)
template <class T>
struct BicgstabDirection {
  static constexpr const char* name = "BiCGStab direction";

  struct Views {
    BicgstabScalars<T> scalars;
    In<DotAndSquare<T>> slopes;
    In<DotAndSquare<T>> sums;
    VectorsIn<T> r;
    VectorsIn<T> v;
    VectorsOut<T> p;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

template <class T>
struct BicgstabClose {
  static constexpr const char* name = "BiCGStab close";

  struct Views {
    In<WideOf<T>> sigmas;
    In<DotAndSquare<T>> slopes;
    In<DotAndSquare<T>> sums;
    In<double> shadow_norms;
    Out<WideOf<T>> rhos;
    ProgressView progress;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

}  // namespace sparsec::kernels
