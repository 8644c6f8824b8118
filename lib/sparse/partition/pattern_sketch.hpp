// A coarse picture of where a matrix has entries, and of how the ranks share them.
#pragma once

#include <vector>

#include "io/files.hpp"
#include "sparse/partition/pattern.hpp"

namespace sparsec {

/// One rank's part of the picture. The matrix is cut into square bins, whose side is the least
/// power of two that gives at most `most_bins` each way. A bin that ranks share is listed by each.
struct PatternSketch {
  static constexpr GlobalIndex most_bins = 512;

  struct Bin {
    GlobalIndex row;
    GlobalIndex column;
    GlobalIndex nonzeros;
  };

  GlobalIndex total_rows;
  GlobalIndex bin_size;
  std::vector<Bin> bins;  ///< those that are not empty
  GlobalIndex first_row;
  GlobalIndex nonzeros;
  GlobalIndex halo_nonzeros;  ///< those in the columns of other ranks
};

/// Takes one pass over the columns, and does not communicate.
PatternSketch sketch_of(const PatternRows& rows);

/// All ranks call this together, and write one HDF5 file.
void write_sketch(const Communicator& comm, const Path& path, const PatternSketch& sketch);

}  // namespace sparsec
