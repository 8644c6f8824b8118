// Writes one file from all ranks, with serial HDF5. The root lays it out, with contiguous data
// sets; then each rank writes its rows in place. The file gets its name once all of it is on disk.
//
// An attribute belongs to the data set whose path is its `group`, if there is one.
#pragma once

#include <atomic>
#include <cmath>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "io/checksum.hpp"
#include "io/files.hpp"
#include "io/hdf5_contents.hpp"

namespace sparsec {

/// HDF5 ignores this many bytes at the start of a sealed file.
constexpr std::size_t seal_bytes = 512;

/// Makes the seal from the checksum of all the bytes that follow it.
using MakeSeal = std::function<std::string(const Checksum&)>;

/// A file whose rows go to the disk while the caller does other work. All ranks make it, and finish
/// it, together. One that is destroyed unfinished leaves nothing behind.
class Hdf5Write {
 public:
  /// A data set as the whole file has it.
  struct Extent {
    GlobalIndex rows = 0;
    GlobalIndex first_own_row = 0;
    std::uint64_t offset = 0;
    Checksum checksum;  ///< of this rank's rows, until `finish`
  };

  /// With `make_seal`, the file starts with a seal, and each data set has an attribute `crc32`.
  Hdf5Write(const Communicator& comm, const Path& path, Hdf5Contents contents,
            MakeSeal make_seal = nullptr);
  Hdf5Write(const Hdf5Write&) = delete;
  Hdf5Write& operator=(const Hdf5Write&) = delete;
  ~Hdf5Write() { is_abandoned_ = true; }

  /// Whether this rank is through with its rows, or has failed.
  bool is_written() const;

  /// When they were on the disk, by `seconds_now`; infinity before.
  double written_at() const { return written_at_; }

  /// Waits for the rows of all ranks, seals the file and gives it its name.
  void finish();

 private:
  void write_rows();
  void sum_rows();
  void seal();

  const Communicator* comm_;
  Hdf5Contents contents_;
  MakeSeal make_seal_;
  std::vector<Extent> extents_;
  PartialFile partial_;
  std::unique_ptr<OutputFile> file_;
  std::atomic<bool> is_abandoned_ = false;
  std::atomic<double> written_at_ = HUGE_VAL;
  // These come last, so that their threads end before the rest is destroyed.
  std::future<void> writing_;
  std::future<void> summing_;
};

inline void write_hdf5(const Communicator& comm, const Path& path, const Hdf5Contents& contents) {
  Hdf5Write(comm, path, contents).finish();
}

}  // namespace sparsec
