// Checkpoints are HDF5 files behind a seal: a few lines of text with the format version, and the
// length and CRC of all other bytes. The seal is checked before HDF5 sees the file, because a
// damaged byte can crash that library, or change an attribute unnoticed.
#pragma once

#include <memory>
#include <string>

#include "io/checksum.hpp"
#include "io/hdf5_reader.hpp"

namespace sparsec {

constexpr int checkpoint_format_version = 1;

/// Told by the first bytes alone.
bool is_checkpoint(const Path& path);

/// For a file whose other bytes have this checksum.
std::string checkpoint_seal(const Checksum& rest);

/// Null if the file is damaged or cut short. One from a newer format version is refused.
std::unique_ptr<Hdf5Reader> open_checkpoint_if_whole(const Communicator& comm, const Path& path);

/// The same, but a damaged one is refused too.
std::unique_ptr<Hdf5Reader> open_checkpoint(const Communicator& comm, const Path& path);

}  // namespace sparsec
