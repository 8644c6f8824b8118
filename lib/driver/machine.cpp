#include "driver/machine.hpp"

#include <omp.h>

#include <algorithm>

#include "comm/cuda_aware.hpp"
#include "core/text.hpp"
#include "driver/slurm.hpp"
#include "kernels/simd_name.hpp"
#include "runtime/opencl.hpp"

namespace sparsec {
namespace {

int thread_count(const Settings& settings, const Resources& resources) {
  const auto asked = settings.get<std::int64_t>("run.threads");
  if (asked > most_threads) {
    throw settings.error("run.threads", "run.threads must be at most {}", most_threads);
  }
  return asked == 0 ? resources.default_threads() : static_cast<int>(asked);
}

}  // namespace

Machine::Machine(const Communicator& comm, Settings& settings, Log& log)
    : comm_(&comm),
      settings_(&settings),
      log_(&log),
      resources_(comm),
      threads_(thread_count(settings, resources_)) {
  omp_set_num_threads(threads_);  // for the loops that prepare a problem, before there is a queue
  if (settings.get<bool>("run.trace")) trace_file_.emplace(comm);
}

Queue& Machine::open_queue(bool problem_is_tiny) {
  const auto [device, device_name] = open_device(problem_is_tiny);
  const std::string name = device ? device_name : fmt::format("the CPU ({})", kernels::simd_name());
  queue_ = std::make_unique<Queue>(threads_, device, comm_->profile());
  settings_->resolve("run.device", name_of(queue_->worker()));
  settings_->resolve("run.threads", std::int64_t{comm_->max(threads_)});
  log_->info("running on {}: {} with {}{}", name, counted(comm_->size(), "rank"),
             counted(threads_, "thread"), comm_->size() > 1 ? " each" : "");
  queue_->options = {
      .serial = settings_->get<bool>("run.serial_tasks"),
      .message_memory = hands_device_memory_to_mpi() ? Memory::device : Memory::host};

  if (queue_->worker() != Worker::opencl && settings_->has("run.opencl_device")) {
    log_->note("run.opencl_device has no effect unless run.device is \"opencl\"");
  }
  const bool wants_cores = queue_->worker() != Worker::cuda && !problem_is_tiny;
  // Threads that an OpenCL driver starts later must not inherit a binding to one core.
  resources_.bind(threads_, wants_cores && !queue_->has_device());
  if (wants_cores && 2 * resources_.cores_given() < resources_.cores_present()) {
    log_->note(
        "the launcher left this job {} of the {} cores of {}. To use more, start with mpirun "
        "--bind-to none, or srun --cpus-per-task",
        resources_.cores_given(), resources_.cores_present(), resources_.host());
  }
  if (std::cmp_greater(threads_, cpus_of(resources_.cores()).size())) {
    log_->note("run.threads is more than this rank has cores, which makes a run slow");
  }
  return *queue_;
}

NamedDevice Machine::open_device(bool problem_is_tiny) const {
  const bool automatic = settings_->is("run.device", "auto");
  if (settings_->is("run.device", "cpu") || (automatic && problem_is_tiny)) return {};
  if (settings_->is("run.device", "opencl")) return open_opencl_device();

  const auto refusal = [&](const std::string& lack) {
    return settings_->error("run.device", "{}, but {}. Set run.device = \"cpu\" to go without",
                            automatic ? "Slurm granted this job GPUs" : "run.device is \"cuda\"",
                            lack);
  };
  const bool may_go_without = automatic && !comm_->any(slurm::has_granted_gpus());
  return resources_.take_gpu(*comm_, {may_go_without, refusal});
}

NamedDevice Machine::open_opencl_device() const {
  const std::string wanted = settings_->find<std::string>("run.opencl_device").value_or("");
  NamedDevice device;
  comm_->agree([&] {
    const GpuSurvey survey = survey_opencl(wanted);
    if (survey.gpus.empty()) {
      throw settings_->error(
          "run.device",
          "run.device is \"opencl\", but there is no usable OpenCL device on {}: "
          "{}. Set run.device = \"cpu\" to go without",
          resources_.host(), survey.problem);
    }
    const std::size_t index = resources_.choose_gpu(survey.gpus);
    device = {open_opencl(index, wanted), fmt::format("{} (OpenCL)", survey.gpus[index].name)};
  });
  return device;
}

bool Machine::hands_device_memory_to_mpi() const {
  constexpr std::string_view key = "run.gpu_messages";
  if (queue_->worker() != Worker::cuda || comm_->size() == 1) return false;
  const bool is_aware = !settings_->is(key, "pinned") && !comm_->any(!mpi_is_cuda_aware());
  const bool is_direct = is_aware || settings_->is(key, "direct");
  if (is_direct && !is_aware) {
    log_->note("this MPI does not say that it is CUDA-aware; if it crashes, set {} = \"pinned\"",
               key);
  }
  log_->info("messages between GPUs go {}",
             is_direct ? "straight through CUDA-aware MPI" : "through pinned host memory");
  return is_direct;
}

void Machine::write_trace(const Path& path) {
  const std::optional<Trace>& trace = queue_->profile().trace();
  if (!trace_file_ || !trace) return;
  const std::int64_t left_out = trace_file_->write(path, *trace, resources_.host());
  log_->info("the trace is in {}; open it at ui.perfetto.dev", path.string());
  if (left_out > 0) {
    log_->note("the trace has the start and the end of the run, and leaves out {} between them",
               counted(left_out, "span"));
  }
}

double Machine::gpu_memory() const {
  if (!settings_->is("run.device", "auto") && !settings_->is("run.device", "cuda")) return 0;
  const std::vector<Gpu> gpus = survey_gpus().gpus;
  const std::size_t own =
      gpus.empty() ? 0 : std::ranges::min(gpus, {}, &Gpu::memory_bytes).memory_bytes;
  return static_cast<double>(comm_->min(own));
}

void Machine::require_memory(const MemoryNeed& need, std::string_view key) const {
  const auto refusal = [&](std::string_view kind, double needed, double available) {
    return settings_->error(
        key,
        "with this {}, each rank needs about {} of {} and has {}; use more {}, or a smaller "
        "problem",
        key, format_bytes(needed), kind, format_bytes(available),
        kind == "memory" ? "nodes" : "GPUs");
  };
  const double available = comm_->min(resources_.memory_share());
  constexpr double on_any_gpu = 2e9;  // asking takes longer than a small problem does
  if (need.without_gpu <= available && need.on_gpu <= on_any_gpu) return;

  const double gpu = gpu_memory();
  const double on_host = gpu > 0 ? need.beside_gpu : need.without_gpu;
  if (on_host > available) throw refusal("memory", on_host, available);
  // A GPU that runs out says so, where the kernel would kill the job. So the doubt is in its
  // favour.
  if (gpu > 0 && need.on_gpu > 1.5 * gpu) throw refusal("GPU memory", need.on_gpu, gpu);
}

}  // namespace sparsec
