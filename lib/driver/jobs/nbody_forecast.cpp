#include "driver/jobs/nbody_forecast.hpp"

#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "driver/config/quantity.hpp"
#include "driver/jobs/file_settings.hpp"
#include "driver/jobs/memory_estimates.hpp"
#include "driver/jobs/nbody_options.hpp"
#include "driver/jobs/nbody_parts.hpp"
#include "driver/jobs/time_options.hpp"
#include "driver/jobs/unit_settings.hpp"

namespace sparsec {
namespace {

/// The setting that decides how large the run is.
std::string_view size_key_of(const Settings& settings) {
  return settings.has("particles.count") ? "particles.count" : "particles.file";
}

std::string forecast_method(const Settings& settings, const NbodyOptions& options,
                            GlobalIndex count, GlobalIndex sources) {
  const auto on = [&](Worker worker) -> std::string_view {
    return choose_method(options, count, sources, worker) == ForceMethod::tree ? "a tree"
                                                                               : "direct summation";
  };
  const auto cpu = on(Worker::cpu);
  const auto gpu = on(settings.is("run.device", "opencl") ? Worker::opencl : Worker::cuda);
  return cpu == gpu ? fmt::format("gravity by {}", cpu)
                    : fmt::format("gravity by {} on a CPU, {} on a GPU", cpu, gpu);
}

void add_unit_lines(std::vector<std::string>& lines, const NbodyOptions& options) {
  const double g = options.law.gravitational_constant;
  lines.push_back(fmt::format("G = {}", g));
  if (options.units) {
    lines.push_back("units: " + describe_units(*options.units));
    lines.push_back("time unit: " + format_quantity(options.units->time(), Dimension::time));
  } else {
    lines.push_back(fmt::format(
        "time unit: the length unit over the velocity unit, which is {:.6g} sqrt(L^3 / G M)",
        std::sqrt(g)));
  }
}

/// A part whose type only its file knows is counted as written.
double snapshot_bytes(const Settings& part, GlobalIndex count, const SnapshotOptions& options) {
  const auto type = part.find<std::int64_t>("particles.type");
  if (type && !options.types[*type]) return 0;
  const int numbers = 7 + (options.with_acceleration ? 3 : 0) + (options.with_potential ? 1 : 0);
  return static_cast<double>(count) * (8 + numbers * (options.single_precision ? 4 : 8));
}

/// For each particle. Hermite's scheme keeps its acceleration, jerk and step too.
double checkpoint_bytes(const NbodyOptions& options, GlobalIndex count, GlobalIndex sources) {
  if (options.scheme == Scheme::hermite) return 148;
  return choose_method(options, count, sources, Worker::cpu) == ForceMethod::tree ? 100 : 68;
}

}  // namespace

void require_memory_for_particles(const Workplace& workplace, double count) {
  const Settings& settings = *workplace.settings;
  workplace.machine->require_memory(nbody_memory(settings, count, workplace.comm->size()),
                                    size_key_of(settings));
}

Forecast forecast_nbody(const Workplace& workplace, int ranks) {
  const Settings& settings = *workplace.settings;
  const NbodyOptions options = nbody_options(settings);
  const TimeOptions times = time_options_of(settings);
  const std::vector<GlobalIndex> counts = count_particles(workplace);
  const GlobalIndex count = std::reduce(counts.begin(), counts.end());

  Forecast forecast{.memory = nbody_memory(settings, static_cast<double>(count), ranks),
                    .size_key = size_key_of(settings)};
  forecast.lines.push_back(fmt::format("{}, {}, {}", counted(count, "particle"),
                                       counted(times.steps(), "step"),
                                       counted(times.outputs(), "snapshot")));
  GlobalIndex sources = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const Settings& part = settings.parts()[k];
    sources += part.get<bool>("particles.tracer") ? 0 : counts[k];
    forecast.disk +=
        static_cast<double>(times.outputs()) * snapshot_bytes(part, counts[k], options.snapshot);
    const auto units = part.has("particles.file")
                           ? units_of_file(part, inspect_part(*workplace.comm, part))
                           : units_of_part(part);
    const bool is_converted = units && options.units && units != options.units;
    if (counts.size() == 1 && !is_converted) continue;
    forecast.lines.push_back(
        fmt::format("{}: {}{}", part.label(), counted(counts[k], "particle"),
                    is_converted ? ", converted from " + describe_units(*units) : ""));
  }
  forecast.lines.push_back(forecast_method(settings, options, count, sources));
  add_unit_lines(forecast.lines, options);

  // One more than are kept: the oldest goes only when the newest is whole.
  const auto checkpoints = static_cast<double>(settings.get<std::int64_t>("checkpoint.keep")) + 1;
  forecast.disk +=
      static_cast<double>(count) * checkpoints * checkpoint_bytes(options, count, sources);
  return forecast;
}

}  // namespace sparsec
