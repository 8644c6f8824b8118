#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "driver/record.hpp"
#include "driver/rerun.hpp"
#include "driver/simulation.hpp"
#include "io/checkpoint_store.hpp"
#include "io/folder_lock.hpp"

namespace sparsec {

/// The output folder of a run that is under way. The root writes its small files; unless it says
/// otherwise, all ranks call each method together, and all throw if a write fails.
class RunFolder {
 public:
  /// Carries out the plan, in a folder whose lock the root gives. On a resume, diagnostics.csv is
  /// cut back to the checkpoint's step.
  RunFolder(const Workplace& workplace, const RunPlan& plan, Simulation& simulation,
            const FolderLock* lock);

  const Path& path() const { return path_; }
  bool is_resumed() const { return resumed_; }

  /// Throws, on the root alone, if the folder has gone to another job. It looks only now and then.
  void watch_lock();

  void append_rows(Diagnostics& diagnostics);

  /// Starts a checkpoint of the present state, which is written while the run goes on.
  void begin_checkpoint(Diagnostics& diagnostics) { begin(diagnostics, Archive::Saving::copies); }

  /// Waits for the checkpoint that was begun, if any, and removes those that are then too many.
  void finish_checkpoint();

  /// Both in one, which needs no copy of the state.
  void write_checkpoint(Diagnostics& diagnostics);

  const CheckpointStore& checkpoints() const { return checkpoints_; }

  /// How long a checkpoint takes, as far as that is known.
  double seconds_to_save() const;

  void write_summary(const Outcome& outcome);

  /// Saves what it can. A rank may call this alone, and it never throws.
  void record_failure(Diagnostics& diagnostics, const Error& error) noexcept;

 private:
  std::vector<Path> files_in_the_way(const RunPlan& plan) const;
  void begin(Diagnostics& diagnostics, Archive::Saving saving);
  void open_diagnostics(const RunPlan& plan);
  void append_on_root(const std::string& text);
  /// A solve resolves "auto" only at its end.
  Record record() const { return record_of(*comm_, *workplace_->settings, identity_); }
  std::string summary_json(const Outcome& outcome) const;

  const Workplace* workplace_;
  const Communicator* comm_;
  Simulation* simulation_;
  const FolderLock* lock_;  ///< on the root
  Stopwatch since_lock_seen_;
  Path path_;
  Record identity_;
  std::string resolved_config_;  ///< as last written
  bool resumed_;
  std::unique_ptr<OutputFile> csv_;  ///< on the root
  std::int64_t csv_bytes_ = 0;       ///< likewise
  CheckpointStore checkpoints_;
  std::int64_t checkpoints_written_ = 0;
  bool has_noted_spoiling_ = false;
  double seconds_gathering_ = 0;  ///< the state, for the latest checkpoint
  double seconds_held_ = 0;       ///< that the run stood still for checkpoints
};

}  // namespace sparsec
