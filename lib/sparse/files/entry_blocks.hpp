// From entries in any order, on any rank, to compressed rows.
#pragma once

#include <string>
#include <vector>

#include "sparse/files/stored_rows.hpp"

namespace sparsec {

struct Place {
  GlobalIndex row;
  GlobalIndex column;
};

/// Some thousands of entries. A list of blocks grows without copying, and is freed as it is used.
struct EntryBlock {
  HostArray<Place> places;
  HostArray<double> numbers;  ///< one for each place, or two if complex
};

struct EntryShape {
  std::string place;  ///< where the file states it
  GlobalIndex rows = 0;
  GlobalIndex columns = 0;
  bool complex = false;
  Symmetry symmetry = Symmetry::general;

  bool is_mirrored() const { return symmetry != Symmetry::general; }
};

/// Fills in the other triangle where the symmetry implies one. Entries at one place are added in
/// the order of the ranks and blocks, so the sum does not depend on how a file was split.
StoredRows assemble_blocks(const Communicator& comm, const EntryShape& shape,
                           std::vector<EntryBlock> blocks);

/// The matrix of this shape whose columns are the rows of `stored`.
StoredRows transposed(const Communicator& comm, const EntryShape& shape, StoredRows stored);

}  // namespace sparsec
