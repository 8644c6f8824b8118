#pragma once

#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {

/// One cycle of algebraic multigrid. No entry of the diagonal may be zero.
template <class T>
std::unique_ptr<Preconditioner<T>> make_multigrid(const PreconditionerInputs<T>& inputs);

}  // namespace sparsec
