#pragma once

#include <span>

namespace sparsec {

struct CgCoefficients {
  double alpha;
  double beta;
};

/// A lower bound on the condition number of the preconditioned matrix, which tightens as CG goes
/// on. The coefficients of one unbroken run of CG define its Lanczos matrix,
/// whose extreme eigenvalues approach the matrix's. The list must not be empty.
double estimate_condition(std::span<const CgCoefficients> coefficients);

}  // namespace sparsec
