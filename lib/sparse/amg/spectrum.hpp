#pragma once

#include "sparse/amg/coarsening.hpp"
#include "sparse/amg/operator.hpp"

namespace sparsec::amg {

/// A little more than the largest eigenvalue of a level's matrix, which `a` multiplies by.
template <class V>
double spectral_radius(const Team& team, const Problem<V>& problem, Operator<V>& a,
                       bool is_hermitian);

}  // namespace sparsec::amg
