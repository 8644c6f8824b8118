// Each rank encodes its own rows, and all write one file together. Values are kept exactly. The
// table of formats is in convert.cpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "sparse/files/stored_rows.hpp"

namespace sparsec {

/// Compressed rows are written as a matrix, dense ones as vectors.
struct Saved {
  StoredRows rows;
  Symmetry symmetry = Symmetry::general;  ///< the rows hold both triangles even so
  std::optional<int> block_size;
  std::optional<StoredRows> rhs;
  std::optional<StoredRows> guess;
  std::optional<double> time;  ///< of a state; only HDF5 keeps it
};

struct Destination {
  Path path;
  bool gzip = false;
};

/// As write_sections does, but with each as a gzip member if that is asked for.
void publish_sections(const Communicator& comm, const Destination& destination,
                      std::vector<std::string> sections);

void write_market(const Communicator& comm, const Destination& destination, const Saved& saved);
void write_numbers(const Communicator& comm, const Destination& destination, const Saved& saved);
void write_boeing(const Communicator& comm, const Destination& destination, const Saved& saved);
void write_petsc(const Communicator& comm, const Destination& destination, const Saved& saved);
void write_hdf5_matrix(const Communicator& comm, const Destination& destination,
                       const Saved& saved);

}  // namespace sparsec
