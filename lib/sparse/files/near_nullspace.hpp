// The near-nullspace of a matrix, from a user's vectors or from the coordinates of a mesh. `rows`
// is the matrix's partition, and the result has the same. All ranks call these together.
#pragma once

#include <optional>
#include <string>

#include "core/log.hpp"
#include "io/files.hpp"
#include "sparse/models/model.hpp"

namespace sparsec {

DenseRows<double> read_near_nullspace(const Communicator& comm, const Path& path,
                                      const Partition& rows, Log& log);

struct Mesh {
  std::string place;        ///< for errors
  DenseRows<double> nodes;  ///< 2 or 3 coordinates each, split in any way
  GlobalIndex unknowns;     ///< per node
};

/// One column holds the coordinates in turn, so it needs the block size to tell how many there are.
Mesh read_mesh(const Communicator& comm, const Path& path, GlobalIndex rows,
               std::optional<int> block_size, Log& log);

/// Nothing, with a note, for one unknown per node.
std::optional<DenseRows<double>> near_nullspace_of(const Communicator& comm, const Mesh& mesh,
                                                   const Partition& rows, Log& log);

}  // namespace sparsec
