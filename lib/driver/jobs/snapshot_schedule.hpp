#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "driver/jobs/nbody_options.hpp"
#include "nbody/integrators/time_grid.hpp"

namespace sparsec {

/// When snapshots are due, and what they are called: at the start, at each interval, at the end.
class SnapshotSchedule {
 public:
  explicit SnapshotSchedule(const NbodyOptions& options)
      : options_(&options), written_until_(options.start) {}

  /// The time of the next one, which is not before `now`. Nothing once the last is written.
  std::optional<double> next(const TimeGrid& grid, double now) const;

  /// Takes the next number for a snapshot at this time.
  Path claim(double time);

  /// Snapshots that a killed run wrote after its last checkpoint.
  std::vector<Path> unclaimed_files() const;

  double written_until() const { return written_until_; }

  void fields(Archive& archive) {
    archive.value("snapshots", next_number_);
    archive.value("snapshots_until", written_until_);
  }

 private:
  Path path_of(std::int64_t number) const;

  const NbodyOptions* options_;
  std::int64_t next_number_ = 0;
  double written_until_;
};

}  // namespace sparsec
