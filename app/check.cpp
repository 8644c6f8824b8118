#include "app/commands.hpp"
#include "core/text.hpp"
#include "driver/jobs/jobs.hpp"

namespace sparsec {

ExitCode check_command(const Communicator& world, const CheckFlags& flags) {
  Seconds seconds;
  Log log = root_log(world);
  Settings settings = Settings::from_file(world, flags.config);
  settings.override_with(flags.overrides);
  const Job job = choose_job(world, settings, log);

  Machine machine(world, settings, log);
  const int ranks = flags.ranks.value_or(world.size());
  const Forecast forecast = job.forecast({&world, &settings, &machine, &log, &seconds}, ranks);

  // All but the settings is printed as comments, so that the whole is a config.
  log.info("{}", settings.to_config());
  for (const std::string& line : forecast.lines) log.info("# {}", line);
  log.info("# memory: about {} per rank, on {}", format_bytes(forecast.memory.without_gpu),
           counted(ranks, "rank"));
  if (!settings.is("run.device", "cpu")) {
    log.info("# or with a GPU: {} on the GPU and {} on the host",
             format_bytes(forecast.memory.on_gpu), format_bytes(forecast.memory.beside_gpu));
  }
  log.info("# disk: about {}", format_bytes(forecast.disk));
  if (!flags.ranks) machine.require_memory(forecast.memory, forecast.size_key);
  return ExitCode::complete;
}

}  // namespace sparsec
