#include "driver/jobs/snapshot_schedule.hpp"

#include <algorithm>
#include <cmath>

namespace sparsec {

std::optional<double> SnapshotSchedule::next(const TimeGrid& grid, double now) const {
  const double start = options_->start;
  const double end = options_->end;
  if (next_number_ == 0) return start;
  if (!grid.before(written_until_, end)) return std::nullopt;
  if (!options_->output_interval) return end;

  const double interval = std::copysign(*options_->output_interval, grid.dt);
  auto multiple =
      std::llround(std::max((written_until_ - start) / interval, (now - start) / interval)) - 1;
  for (;; ++multiple) {
    const double time = start + static_cast<double>(multiple) * interval;
    if (!grid.before(time, end)) return end;
    if (grid.before(written_until_, time) && !grid.before(time, now)) return time;
  }
}

Path SnapshotSchedule::claim(double time) {
  written_until_ = time;
  return path_of(next_number_++);
}

std::vector<Path> SnapshotSchedule::unclaimed_files() const {
  std::vector<Path> files;
  for (auto number = next_number_; std::filesystem::exists(path_of(number)); ++number) {
    files.push_back(path_of(number));
  }
  return files;
}

Path SnapshotSchedule::path_of(std::int64_t number) const {
  return options_->folder / fmt::format("snapshot_{:04}.hdf5", number);
}

}  // namespace sparsec
