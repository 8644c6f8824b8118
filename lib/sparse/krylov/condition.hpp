#pragma once

#include <span>

#include "kernels/krylov/cg.hpp"

namespace sparsec {

using kernels::CgCoefficients;

/// A lower bound on the condition number of the preconditioned matrix, which tightens as CG goes
/// on. The coefficients of one unbroken run of CG define its Lanczos matrix,
/// whose extreme eigenvalues approach the matrix's. The list must not be empty.
double estimate_condition(std::span<const CgCoefficients> coefficients);

/// The same for its largest eigenvalue.
double estimate_largest_eigenvalue(std::span<const CgCoefficients> coefficients);

}  // namespace sparsec
