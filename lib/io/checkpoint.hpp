// Checkpoints are HDF5 files behind a seal: a few lines of text with the format version, and the
// length and CRC of all other bytes. The seal is checked before HDF5 sees the file, because a
// damaged byte can crash that library, or change an attribute unnoticed.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "io/files.hpp"
#include "io/hdf5_contents.hpp"
#include "io/hdf5_reader.hpp"

namespace sparsec {

constexpr int checkpoint_format_version = 1;

/// Told by the first bytes alone.
bool is_checkpoint(const Path& path);

void write_checkpoint(const Communicator& comm, const Path& path, const Hdf5Contents& contents);

/// Refuses a file that is damaged, or from a newer format version.
std::unique_ptr<Hdf5Reader> open_checkpoint(const Communicator& comm, const Path& path);

Path checkpoint_path(const Path& folder, std::int64_t step);

/// The checkpoints in a folder, from the earliest step to the latest.
std::vector<Path> list_checkpoints(const Path& folder);

}  // namespace sparsec
