// How much memory this process may use, and how much it has used.
#pragma once

#include <filesystem>
#include <vector>

namespace sparsec {

struct MemoryLimit {
  double bytes;
  /// The control group whose processes share these bytes; empty if the whole node does.
  std::filesystem::path group;
};

/// The node's memory, then the limits of this process's control group and of those above it, in
/// cgroups of either version. `root` stands for "/".
std::vector<MemoryLimit> shared_memory_limits(const std::filesystem::path& root = "/");

/// The lower of `ulimit -v` and `ulimit -d`, or infinity.
double own_memory_limit();

/// The most that this process has had in memory at once.
double peak_resident_bytes();

}  // namespace sparsec
