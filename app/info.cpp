#include <omp.h>

#include "app/commands.hpp"
#include "comm/resources.hpp"
#include "core/text.hpp"
#include "driver/describe_file.hpp"
#include "driver/summary.hpp"
#include "kernels/simd_name.hpp"
#include "runtime/opencl.hpp"

namespace sparsec {
namespace {

std::string describe_choice(const Resources& resources, const char* kind, const GpuSurvey& survey) {
  if (survey.gpus.empty()) return fmt::format("no {} ({})", kind, survey.problem);
  const std::size_t index = resources.choose_gpu(survey.gpus);
  const Gpu& gpu = survey.gpus[index];
  return fmt::format("{} {} ({}, {}{}{})", kind, index, gpu.name,
                     format_bytes(static_cast<double>(gpu.memory_bytes)),
                     gpu.bus_id.empty() ? "" : ", at ", gpu.bus_id);
}

void describe_ranks(const Communicator& world, Log& log) {
  const Resources resources(world);
  const std::string own = fmt::format(
      "\nrank {} on {}: {} on CPUs {} ({}), {}, {}", world.rank(), resources.host(),
      counted(resources.default_threads(), "thread"), to_string(cpus_of(resources.cores())),
      kernels::simd_name(), describe_choice(resources, "GPU", survey_gpus()),
      describe_choice(resources, "OpenCL device", survey_opencl()));
  const std::vector<char> all = world.gather_lists<char>(own);
  log.info("sparsec {}, built {} CUDA and {} OpenCL{}", version(),
           built_with_cuda ? "with" : "without", built_with_opencl ? "with" : "without",
           std::string_view(all.data(), all.size()));
}

}  // namespace

void use_own_cores(const Communicator& world) {
  omp_set_num_threads(Resources(world).default_threads());
}

ExitCode info_command(const Communicator& world, const std::optional<std::string>& file) {
  Log log = root_log(world);
  if (file) {
    use_own_cores(world);
    describe_file(world, *file, log);
  } else {
    describe_ranks(world, log);
  }
  return ExitCode::complete;
}

}  // namespace sparsec
