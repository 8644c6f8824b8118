#pragma once

#include <memory>
#include <vector>

#include "runtime/device_worker.hpp"

namespace sparsec {

/// A run of tasks that can be replayed, with CUDA as one graph. It keeps its buffers alive and its
/// kernels' parameters frozen. If a buffer is resized, the next replay builds the graph anew.
class Recording {
 private:
  friend class Queue;

  void add(std::unique_ptr<Task> task);
  std::size_t count_resizes() const;
  /// A graph has no place for a task on the CPU, nor for a conversion between its tasks.
  bool fits_in_graph() const;

  std::vector<std::unique_ptr<Task>> tasks_;
  std::vector<Access> accesses_;  ///< one per buffer, for the run as a whole
  std::vector<std::shared_ptr<Storage>> pinned_;
  bool all_on_cuda_ = true;

  std::unique_ptr<DeviceWorker::Capture> capture_;
  std::size_t resizes_at_capture_ = 0;
  std::vector<Cost*> costs_;  ///< of each task, at its size when it was captured

  /// Tasks in a graph cannot be timed, so a few replays go task by task. Those are slower, and the
  /// very first would also time the loading of the kernels.
  Sampling sampling_{2, 7, 509};
  std::uint64_t replays_ = 0;
};

}  // namespace sparsec
