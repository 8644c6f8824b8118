// The checkpoints of one folder. An old one is removed only when a new one is whole and on disk.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <vector>

#include "io/hdf5_reader.hpp"
#include "io/hdf5_writer.hpp"

namespace sparsec {

Path checkpoint_path(const Path& folder, std::int64_t step);

struct NewestCheckpoint {
  std::unique_ptr<Hdf5Reader> whole;  ///< null if none is
  std::vector<Path> damaged;          ///< those that are newer
};

NewestCheckpoint find_newest_checkpoint(const Communicator& comm, const Path& folder);

/// Renames a checkpoint so that it is no longer taken for one, and returns the new path.
Path set_aside_as_damaged(const Path& checkpoint);

/// Writes one checkpoint at a time, while the run goes on. Unless a method is const, all ranks call
/// it together.
class CheckpointStore {
 public:
  /// Of the last one that was finished; zero before.
  struct Cost {
    std::int64_t bytes = 0;
    double seconds = 0;  ///< of writing, without the time that it lay waiting for `finish`
  };

  CheckpointStore(const Communicator& comm, Path folder, std::int64_t keep)
      : comm_(comm.handle()), folder_(std::move(folder)), keep_(keep) {}

  /// The one before must be finished. The rows must stay as they are until this one is.
  void begin(std::int64_t step, Hdf5Contents contents);

  bool is_pending() const { return pending_ != nullptr; }

  /// Whether `finish` would have to wait for this rank's disk.
  bool is_writing() const { return pending_ && !pending_->is_written(); }

  /// Gives the pending one its name, and removes those that are then too many.
  void finish();

  /// For a rank that has failed: gives the pending one its name if all the others have failed too.
  void rescue();

  const Cost& cost() const { return cost_; }

  /// How long the pending one has taken so far; 0 if there is none.
  double seconds_pending() const;

 private:
  Communicator comm_;  ///< its own, so that it is usable whatever a failure has interrupted
  Path folder_;
  std::int64_t keep_;
  std::unique_ptr<Hdf5Write> pending_;
  std::int64_t pending_bytes_ = 0;
  double begun_at_ = 0;
  Cost cost_;
  std::future<void> removal_;
};

}  // namespace sparsec
