#include "driver/jobs/time_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "driver/config/quantity.hpp"

namespace sparsec {
namespace {

std::int64_t pieces_of(double duration, double length) {
  return duration == 0 ? 0 : std::llround(std::ceil(std::abs(duration / length) - 1e-9));
}

void convert_time(Settings& settings, std::string_view key, std::optional<double> unit) {
  if (!settings.has(key) || settings.holds<double>(key)) return;
  if (!unit) {
    throw settings.error(key, "{} is {}, but the run has no units; write a bare number{}", key,
                         settings.spelled(key),
                         settings.parts().empty() ? "" : ", or add a table [units]");
  }
  const double seconds =
      parse_quantity(settings.get<std::string>(key), Dimension::time).value_or(0);
  if (seconds != 0 && !std::isnormal(seconds / *unit)) {
    throw settings.error(key, "{} is out of range in the run's time unit", key);
  }
  settings.resolve(key, seconds / *unit + 0.0);
}

}  // namespace

std::int64_t TimeOptions::steps() const { return pieces_of(end - start, dt); }

std::int64_t TimeOptions::outputs() const {
  return 1 + pieces_of(end - start, output_interval.value_or(end - start));
}

void complete_time_settings(Settings& settings, std::span<const std::string_view> integrators,
                            std::optional<double> time_unit) {
  settings.resolve_if_absent("time.start", 0.0);
  for (const std::string_view key : {"time.dt", "time.start", "time.end", "output.interval"}) {
    convert_time(settings, key, time_unit);
  }
  settings.resolve_if_absent("time.integrator", std::string(integrators.front()));
  if (std::ranges::count(integrators, settings.get<std::string>("time.integrator")) == 0) {
    throw settings.error("time.integrator", "time.integrator is {}, but here must be {}",
                         settings.spelled("time.integrator"), fmt::join(integrators, " or "));
  }
  settings.require("time.dt", "give the length of a step");
  settings.require("time.end", "give the time at which the run ends");
  const auto [start, end, dt, interval] = time_options_of(settings);
  const double farthest = std::max(std::abs(start), std::abs(end));
  if (farthest / std::abs(dt) > 1e13) {
    throw settings.error("time.dt", "time.dt is too short to tell steps apart at times near {}",
                         farthest);
  }
  constexpr double most_snapshots = 1e6;
  if (interval && std::abs(end - start) / *interval > most_snapshots) {
    throw settings.error("output.interval",
                         "output.interval asks for over a million snapshots; raise it");
  }
}

TimeOptions time_options_of(const Settings& settings) {
  const double start = settings.get<double>("time.start");
  const double end = settings.get<double>("time.end");
  return {start, end, std::copysign(settings.get<double>("time.dt"), end - start),
          settings.find<double>("output.interval")};
}

}  // namespace sparsec
