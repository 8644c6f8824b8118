// Each rank encodes its own rows, and all write one file together. Values are kept exactly.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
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

struct OutputFormat {
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  void (*write)(const Communicator&, const Destination&, const Saved&);
  bool takes_matrix = true;
  bool takes_vectors = true;
  GlobalIndex most_rhs = 0;  ///< that it holds beside a matrix, with their guesses
  bool takes_block_size = false;
  bool takes_gzip = true;
};

/// For `convert`, and those that take vectors for solutions too.
inline constexpr auto output_formats = std::to_array<OutputFormat>({
    {.name = "matrix-market",
     .extensions = {"mtx", "mm"},
     .write = write_market,
     .takes_block_size = true},
    {.name = "hdf5",
     .extensions = {"h5", "hdf5"},
     .write = write_hdf5_matrix,
     .most_rhs = std::numeric_limits<GlobalIndex>::max(),
     .takes_block_size = true,
     .takes_gzip = false},
    {.name = "petsc", .extensions = {"petsc", "petsc"}, .write = write_petsc, .most_rhs = 1},
    {.name = "rutherford-boeing",
     .extensions = {"rb", "hb"},
     .write = write_boeing,
     .takes_vectors = false},
    {.name = "numbers",
     .extensions = {"txt", "txt"},
     .write = write_numbers,
     .takes_matrix = false},
});

}  // namespace sparsec
