#include "runtime/memory_limit.hpp"

#include <algorithm>
#include <map>

#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

double limit_among(const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  for (const auto& [name, text] : files) {
    world().on_root([&] { create_directories((root.path() / name).parent_path()); });
    root.write(name, text);
  }
  return std::ranges::min(shared_memory_limits(root.path()), {}, &MemoryLimit::bytes).bytes;
}

TEST(SharedMemoryLimit, IsTheLowestAboveASlurmTask) {
  EXPECT_EQ(limit_among({{"proc/self/cgroup", "0::/slurm/job_4/step_0/task_1\n"},
                         {"sys/fs/cgroup/slurm/memory.max", "9000000\n"},
                         {"sys/fs/cgroup/slurm/job_4/memory.max", "5000000\n"},
                         {"sys/fs/cgroup/slurm/job_5/memory.max", "1000000\n"},
                         {"sys/fs/cgroup/slurm/job_4/step_0/task_1/memory.max", "max\n"}}),
            5e6);
}

TEST(SharedMemoryLimit, IsFoundInVersionOneAndInAContainer) {
  const std::string groups = "5:cpu,cpuacct:/other\n4:memory:/slurm/job_4\n0::/\n";
  for (const char* file : {"sys/fs/cgroup/memory/slurm/job_4/memory.limit_in_bytes",
                           "sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    EXPECT_EQ(limit_among({{"proc/self/cgroup", groups}, {file, "7000000\n"}}), 7e6);
  }
}

TEST(SharedMemoryLimit, IsTheNodesIfNoGroupHasOne) {
  const double node = limit_among({});
  EXPECT_GT(node, 1e8);
  EXPECT_EQ(limit_among({{"proc/self/cgroup", "4:memory:/\n"},
                         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}}),
            node);
}

}  // namespace
}  // namespace sparsec::test
