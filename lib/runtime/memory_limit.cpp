#include "runtime/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace sparsec {
namespace {

/// In a container the mount may begin at the group itself, so folders on the way can be missing.
void add_limits(std::vector<MemoryLimit>& limits, const std::filesystem::path& mount,
                const std::filesystem::path& group, const char* file) {
  for (auto level = group.relative_path();; level = level.parent_path()) {
    if (double bytes = 0; std::ifstream(mount / level / file) >> bytes) {
      limits.push_back({bytes, mount / level});
    }
    if (level.empty()) return;
  }
}

}  // namespace

std::vector<MemoryLimit> shared_memory_limits(const std::filesystem::path& root) {
  std::vector<MemoryLimit> limits{
      {static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE))}};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (controllers.empty()) {
      add_limits(limits, root / "sys/fs/cgroup", group, "memory.max");
    } else if (controllers.find("memory") != std::string::npos) {
      add_limits(limits, root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
    }
  }
  return limits;
}

double own_memory_limit() {
  double bytes = HUGE_VAL;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
  }
  return bytes;
}

double peak_resident_bytes() {
  // getrusage would also count what the launcher held when it started this process.
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return 1024 * kibibytes;
  }
  return 0;
}

}  // namespace sparsec
