// Products and transposes of matrices that are split over the ranks. In those, only rows that cross
// between ranks pass through the host.
#pragma once

#include <optional>

#include "sparse/amg/team.hpp"

namespace sparsec::amg {

/// The rows of `matrix` that a product from the left meets, if it has these columns: the own rows,
/// then those of the halo.
template <class V>
DeviceRows<V> with_halo_rows(const Team& team, const Columns& left, const DeviceRows<V>& matrix);

/// The conjugate transpose, whose rows lie where the matrix's columns are owned.
template <class V>
DeviceRows<V> transposed(const Team& team, const DeviceRows<V>& matrix);

/// The same matrix, with other owners for its rows and columns. All of it passes through the host,
/// so it is meant for small ones.
template <class V>
DeviceRows<V> moved(const Team& team, const DeviceRows<V>& matrix, const Partition& rows,
                    const Partition& columns);

/// R A P, unless it would have more entries than `most` over all ranks. R's rows come in
/// groups of `alike` that have the same columns.
template <class V>
std::optional<DeviceRows<V>> galerkin(const Team& team, const DeviceRows<V>& r,
                                      const DeviceRows<V>& a, const DeviceRows<V>& p,
                                      unsigned alike = 1, double most = HUGE_VAL);

}  // namespace sparsec::amg
