// Sorts the rows of a level into aggregates. They may span ranks, and are the same on any number.
#pragma once

#include "kernels/amg/strength.hpp"
#include "sparse/amg/team.hpp"

namespace sparsec::amg {

struct Aggregates {
  Buffer<GlobalIndex> of_row;  ///< with room for the matrix's halo
  Partition roots;             ///< how many aggregates grew from each rank's nodes
};

/// The diagonal and the strong couplings. With a mode, which runs on into the halo, the diagonal
/// takes up the weak ones.
template <class V>
DeviceRows<V> strong_part(const Team& team, const DeviceRows<V>& matrix,
                          kernels::StrengthRule::Measure measure, double threshold,
                          const Buffer<double>& mode = {});

/// Each row is a node, and `strong` holds its strong couplings.
template <class V>
Aggregates aggregate_rows(const Team& team, const DeviceRows<V>& strong);

/// Each `block` of rows is a node, and the norms of blocks are the couplings.
template <class V>
Aggregates aggregate_blocks(const Team& team, const DeviceRows<V>& matrix, unsigned block,
                            double threshold);

/// Aggregates as the columns of a matrix.
struct Membership {
  Columns columns;
  Buffer<LocalIndex> of_row;  ///< for own rows, then for the halo

  /// `aggregates` has an element for each of the matrix's `fine` columns; its halo is set here.
  Membership(const Team& team, const Columns& fine, Buffer<GlobalIndex> aggregates,
             const Partition& owners);

  /// Has a 1 for each of so many own rows, in the column of its aggregate.
  DeviceRows<float> matrix(Queue& queue, std::size_t rows) const;
};

}  // namespace sparsec::amg
