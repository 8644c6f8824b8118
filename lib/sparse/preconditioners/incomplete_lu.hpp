#pragma once

#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {

/// ILU(0) of each rank's own square part of the matrix, or IC(0) if M must be definite. The host
/// factors it; the triangular solves run on the queue's device, exactly or by sweeps.
template <class T>
std::unique_ptr<Preconditioner<T>> make_incomplete_lu(const PreconditionerInputs<T>& inputs);

}  // namespace sparsec
