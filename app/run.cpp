#include <unistd.h>

#include "app/commands.hpp"
#include "driver/jobs/jobs.hpp"
#include "driver/result_files.hpp"
#include "driver/slurm.hpp"
#include "driver/step_loop.hpp"
#include "driver/stop_conditions.hpp"
#include "io/folder_lock.hpp"

namespace sparsec {
namespace {

std::string name_of_this_job() {
  const auto job = slurm::job_id();
  return job ? fmt::format("Slurm job {}", *job) : fmt::format("process {}", getpid());
}

}  // namespace

ExitCode run_command(const Communicator& world, const RunFlags& flags) {
  catch_termination();
  Seconds seconds;
  Log log = root_log(world);
  Settings settings = Settings::from_file(world, flags.config);
  settings.override_with(flags.overrides);
  if (flags.output) settings.set_from_flag("run.output", *flags.output, "--output");
  const Job job = choose_job(world, settings, log);
  const Path output = settings.get<std::string>("run.output");

  std::unique_ptr<FolderLock> lock;
  world.on_root([&] { lock = std::make_unique<FolderLock>(output, name_of_this_job()); });
  RunPlan plan = plan_run(world, job, settings, flags.fresh, log);
  seconds.read = seconds.total.seconds();
  if (plan.action == RunPlan::Action::nothing_to_do) {
    log.info("the run in {} is already complete; use --fresh to run it anew", output.string());
    return ExitCode::complete;
  }

  world.on_root([&] { lock->require_held(); });

  // The results are touched only once the inputs have proved good.
  Machine machine(world, settings, log);
  const Workplace workplace{&world,
                            &settings,
                            &machine,
                            &log,
                            &seconds,
                            output / job.result_file,
                            output / pattern_file_name};
  const auto simulation = job.start(workplace, plan.checkpoint.get());
  RunFolder folder(workplace, plan, *simulation, lock.get());
  plan.checkpoint.reset();

  const Outcome outcome = run_steps(workplace, *simulation, &folder);
  machine.write_trace(output / "trace.json");
  if (outcome.status == "stopped") {
    log.info("a checkpoint is in {}; the same command resumes the run", output.string());
  } else {
    log.info("the results are in {}", output.string());
  }
  return outcome.code;
}

}  // namespace sparsec
