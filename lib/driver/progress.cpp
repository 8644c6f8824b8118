#include "driver/progress.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace sparsec {

void Progress::update() {
  const double now = clock_.seconds();
  const double pause = log_->on_terminal() ? 0.2 : std::clamp(last_shown_ / 2, 5.0, 600.0);
  if (now < last_shown_ + pause) return;
  last_shown_ = now;

  const double fraction = simulation_->fraction_done();
  std::string line = fmt::format("{:3.0f}%  {}", 100 * fraction, simulation_->describe());
  if (fraction > first_fraction_) {
    line += fmt::format(", {} left",
                        format_duration(now * (1 - fraction) / (fraction - first_fraction_)));
  }
  log_->status(line);
}

}  // namespace sparsec
