#pragma once

#include "sparse/amg/team.hpp"

namespace sparsec::amg {

/// The inverse of a small matrix with a unit diagonal, or if it is singular a generalised one. Each
/// rank that has rows works on the whole matrix. The rounding errors in its entries have been
/// enlarged by up to `growth` on their way down the levels.
template <class V>
DeviceRows<V> dense_inverse(const Team& team, const DeviceRows<V>& matrix, double growth = 1);

}  // namespace sparsec::amg
