// The vector work of conjugate gradients with a diagonal preconditioner M, fused into two kernels
// per iteration. z = M^-1 r is recomputed where it is needed and never stored. An empty
// `inverse_diagonal` means M = I.
//
// All scalars stay on the device. No kernel's threads read a scalar that the same kernel writes:
// CgResidual turns CgState into CgStep, and CgDirection turns CgStep back into CgState.
#pragma once

#include <cstdint>

#include "core/scalar.hpp"
#include "kernels/context.hpp"
#include "kernels/sparse/csr.hpp"
#include "kernels/vector/residual.hpp"

namespace sparsec::kernels {

/// The values of a HaltFlag.
namespace cg_halt {
constexpr HaltFlag running = 0;
constexpr HaltFlag small_residual = 1;  ///< by the recurrence, which the host must confirm
constexpr HaltFlag indefinite = 2;      ///< p^H A p was zero, or changed its sign
constexpr HaltFlag not_finite = 3;
}  // namespace cg_halt

/// The scalars between two iterations.
struct CgState {
  std::int64_t iteration;
  double rho;             ///< r^H z
  double last_curvature;  ///< p^H A p of the iteration before, or 0 after a start
  ResidualSquares goal;   ///< halt when both squares are at most these
};

/// The scalars within an iteration.
struct CgStep {
  CgState before;
  double curvature;
  HaltFlag halt;
};

/// What is summed over rows and ranks after the residual has changed.
struct CgSums {
  double rho;
  ResidualSquares squares;
};

SPARSEC_PORTABLE CgSums operator+(const CgSums& a, const CgSums& b) {
  return {a.rho + b.rho, a.squares + b.squares};
}

/// What the host wants to know of each iteration. Iteration k is kept at k modulo the length.
struct CgRecord {
  double alpha;
  double beta;
  double residual_square;
};

/// p = z, and rho[0] = r^H z.
template <class T>
struct CgStart {
  static constexpr const char* name = "CG start";

  struct Views {
    In<RealOf<T>> inverse_diagonal;
    In<T> r;
    Out<T> p;
    Out<double> rho;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// r -= alpha q, with the sums of the new r. Moves 4 numbers per row, or 5 if the row weights are
/// not the same array as the inverse diagonal.
template <class T>
struct CgResidual {
  static constexpr const char* name = "CG residual";

  struct Views {
    In<HaltFlag> halted;
    In<CgState> state;
    In<double> curvature;
    In<RealOf<T>> inverse_diagonal;
    In<RealOf<T>> row_weights;
    In<T> q;
    Out<T> r;
    Out<CgStep> step;
    Out<CgSums> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// x += alpha p, then p = z + beta p. Moves 6 numbers per row.
template <class T>
struct CgDirection {
  static constexpr const char* name = "CG direction";

  struct Views {
    In<CgStep> step;
    In<CgSums> sums;
    In<RealOf<T>> inverse_diagonal;
    In<T> r;
    Out<T> x;
    Out<T> p;
    Out<CgState> state;
    Out<HaltFlag> halted;
    Out<CgRecord> history;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
