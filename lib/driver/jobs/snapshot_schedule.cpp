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

Path SnapshotSchedule::claim(const Communicator& comm, double time) {
  const auto path = [&] {
    return options_->folder / fmt::format("snapshot_{:04}.hdf5", next_number_);
  };
  // A killed run leaves snapshots from after its last checkpoint. Those at the same time are
  // written again; if the interval has changed since, the others stay.
  comm.on_root([&] {
    while (std::filesystem::exists(path()) && read_snapshot_time(path()) != time) ++next_number_;
  });
  next_number_ = comm.max(next_number_);
  Path claimed = path();
  ++next_number_;
  written_until_ = time;
  return claimed;
}

}  // namespace sparsec
