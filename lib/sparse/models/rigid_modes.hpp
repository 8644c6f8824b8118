// The motions of a mesh that strain nothing. All ranks call this together.
#pragma once

#include <optional>

#include "comm/communicator.hpp"
#include "sparse/dense_rows.hpp"

namespace sparsec {

/// The translations, then the rotations about the middle of the bounding box, with `unknowns` rows
/// for each of this rank's nodes. A node's displacements come before its rotations, if it has any.
///
/// Nodes have 2 or 3 coordinates; with 2 unknowns, a constant third one is ignored. Returns nothing
/// if the unknowns are not those of a solid, a frame or a shell in as many dimensions.
std::optional<DenseRows<double>> rigid_body_modes(const Communicator& comm,
                                                  const DenseRows<double>& nodes,
                                                  GlobalIndex unknowns);

}  // namespace sparsec
