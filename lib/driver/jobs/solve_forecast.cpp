#include "driver/jobs/solve_forecast.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "driver/jobs/solve_inputs.hpp"
#include "driver/jobs/system_size.hpp"
#include "driver/jobs/time_options.hpp"

namespace sparsec {
namespace {

GlobalIndex whole(double count) { return std::llround(std::min(count, 9e18)); }

template <class T>
SystemSize checked_size(const Workplace& workplace) {
  const Settings& settings = *workplace.settings;
  // A model that needs no file is not built, since it may be meant for a larger machine.
  if (std::ranges::none_of(all_keys(),
                           [&](const Key& key) { return settings.input(key.name).has_value(); })) {
    return model_size(settings, sizeof(T));
  }
  const PreparedSystem<T> prepared = prepare_system<T>(workplace);
  return loaded_size(prepared.facts, prepared.system);
}

}  // namespace

Forecast forecast_solve(const Workplace& workplace, int ranks) {
  const Settings& settings = *workplace.settings;
  const SystemSize size =
      with_scalar_of(workplace, [&]<class T>() { return checked_size<T>(workplace); });
  check_limits(settings, whole(size.rows), whole(size.nonzeros), ranks);
  // One more checkpoint is there than is kept.
  const double checkpoints = static_cast<double>(settings.get<std::int64_t>("checkpoint.keep")) + 1;
  const double vector_bytes = size.vectors * size.rows * size.scalar_bytes;
  Forecast forecast{{fmt::format("{}, {}, {}", counted(whole(size.rows), "row"),
                                 counted(whole(size.nonzeros), "nonzero"),
                                 counted(whole(size.vectors), "right-hand side"))},
                    solve_memory(settings, size, ranks),
                    (1 + carried_vectors(settings, size) * checkpoints) * vector_bytes,
                    matrix_size_key(settings)};
  if (evolves(settings)) {
    const TimeOptions times = time_options_of(settings);
    forecast.lines.push_back(fmt::format("{}, {}", counted(times.steps(), "step"),
                                         counted(times.outputs(), "state file")));
    // State files are in double precision, and a checkpoint has three vectors.
    const double state_bytes = size.vectors * size.rows * std::max(size.scalar_bytes, 8.0);
    forecast.disk =
        static_cast<double>(times.outputs()) * state_bytes + 3 * checkpoints * vector_bytes;
  }
  return forecast;
}

}  // namespace sparsec
