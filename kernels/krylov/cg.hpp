// The vector work of conjugate gradients. With a diagonal preconditioner, z = M^-1 r is recomputed
// where it is needed and never stored, so an iteration moves 10 numbers per row beside its product.
#pragma once

#include "kernels/krylov/progress.hpp"

namespace sparsec::kernels {

struct CgState {
  double rho;        ///< r^H z
  double curvature;  ///< p^H A p of the iteration before, or 0 after a start
};

struct CgSums {
  double rho;
  double residual_square;

  friend SPARSEC_PORTABLE CgSums operator+(const CgSums& a, const CgSums& b) {
    return {a.rho + b.rho, a.residual_square + b.residual_square};
  }
};

struct CgCoefficients {
  double alpha;
  double beta;
};

/// The scalars of an iteration, one of each per right-hand side.
struct CgScalars {
  Halts halts;
  In<CgState> states;
  In<double> curvatures;
};

/// r -= alpha q, with the sums of the new r.
template <class T>
struct CgResidual {
  static constexpr const char* name = "CG residual";

  struct Views {
    CgScalars scalars;
    In<T> inverse_diagonal;
    VectorsIn<T> q;
    VectorsOut<T> r;
    Out<CgSums> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// The sums of r and z, for a preconditioner that is not diagonal.
template <class T>
struct CgMeasure {
  static constexpr const char* name = "CG measure";

  struct Views {
    Halts halts;
    VectorsIn<T> r;
    VectorsIn<T> z;
    Out<CgSums> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// x += alpha p, then p = z + beta p, where z is `source` times the inverse diagonal.
template <class T>
struct CgDirection {
  static constexpr const char* name = "CG direction";

  struct Views {
    CgScalars scalars;
    In<CgSums> sums;
    In<T> inverse_diagonal;
    VectorsIn<T> source;
    VectorsOut<T> x;
    VectorsOut<T> p;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

struct CgClose {
  static constexpr const char* name = "CG close";
  bool is_flexible = false;  ///< then the sums have this iteration's rho, not the next one's

  struct Views {
    In<double> curvatures;
    In<CgSums> sums;
    Out<CgState> states;
    Out<CgCoefficients> coefficients;  ///< of the first right-hand side, while there is room
    Out<std::int64_t> coefficient_count;
    ProgressView progress;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

// Flexible CG (Notay 2000) makes each direction conjugate to the last by measuring, and so bears a
// preconditioner that is not quite linear. Its iteration begins with z = M^-1 r.

struct CgTurn {
  double rho;      ///< r^H z
  double overlap;  ///< z^H A p, for the p before

  friend SPARSEC_PORTABLE CgTurn operator+(const CgTurn& a, const CgTurn& b) {
    return {a.rho + b.rho, a.overlap + b.overlap};
  }
};

template <class T>
struct FlexibleCgMeasure {
  static constexpr const char* name = "flexible CG measure";

  struct Views {
    Halts halts;
    VectorsIn<T> r;
    VectorsIn<T> z;
    VectorsIn<T> q;
    Out<CgTurn> turns;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// p = z + beta p
template <class T>
struct FlexibleCgDirection {
  static constexpr const char* name = "flexible CG direction";

  struct Views {
    Halts halts;
    In<CgState> states;
    In<CgTurn> turns;
    VectorsIn<T> z;
    VectorsOut<T> p;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// x += alpha p and r -= alpha q, with the sums: rho as it was measured, and the new r's square.
template <class T>
struct FlexibleCgStep {
  static constexpr const char* name = "flexible CG step";
  bool gives_rho;  ///< on one rank only, since the sums are added over the ranks

  struct Views {
    CgScalars scalars;
    In<CgTurn> turns;
    VectorsIn<T> p;
    VectorsIn<T> q;
    VectorsOut<T> x;
    VectorsOut<T> r;
    Out<CgSums> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
