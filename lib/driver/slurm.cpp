#include "driver/slurm.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "core/text.hpp"

namespace sparsec::slurm {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

struct ClosePipe {
  void operator()(std::FILE* pipe) const { pclose(pipe); }
};

/// The last task of an array has the id of the whole array, so squeue may list its siblings too.
std::optional<std::int64_t> end_by_squeue(std::int64_t job) {
  const std::string command = fmt::format(
      "SLURM_TIME_FORMAT=%s timeout 10 squeue -h -t running -j {} -o '%A %e' 2>/dev/null", job);
  // NOLINTNEXTLINE(cert-env33-c, bugprone-command-processor): all that varies is a number
  const std::unique_ptr<std::FILE, ClosePipe> pipe(popen(command.c_str(), "re"));
  if (!pipe) return std::nullopt;
  const std::string lead = fmt::format("{} ", job);
  for (std::array<char, 128> text{}; std::fgets(text.data(), text.size(), pipe.get()) != nullptr;) {
    const std::string_view line = text.data();
    if (!line.starts_with(lead)) continue;
    return parse_integer(line.substr(lead.size(), line.find('\n') - lead.size()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> job_id() { return parse_integer(variable("SLURM_JOB_ID")); }

bool has_requeued_this_job() {
  return parse_integer(variable("SLURM_RESTART_COUNT")).value_or(0) > 0;
}

bool has_granted_gpus() {
  // The first two list GPUs by number, so their "0" is a GPU; the last one counts them.
  return !variable("SLURM_JOB_GPUS").empty() || !variable("SLURM_STEP_GPUS").empty() ||
         parse_integer(variable("SLURM_GPUS_ON_NODE")).value_or(0) > 0;
}

std::optional<double> seconds_left() {
  const auto job = job_id();
  if (!job) return std::nullopt;
  const auto until = [](std::optional<std::int64_t> end) -> std::optional<double> {
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    const double left = static_cast<double>(end.value_or(0)) - now.count();
    return left > 0 ? std::optional(left) : std::nullopt;
  };
  // The variable exists from Slurm 23.02, and lies in the past once a raised limit has come to use.
  if (const auto left = until(parse_integer(variable("SLURM_JOB_END_TIME")))) return left;
  return until(end_by_squeue(*job));
}

}  // namespace sparsec::slurm
