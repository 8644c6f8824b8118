#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/arena.hpp"
#include "runtime/streams.hpp"
#include "runtime/task.hpp"

namespace sparsec {

/// Puts tasks, graphs and copies into a device's streams, each after the work that its memory
/// depends on. The buffers must already have their blocks; the queue sees to that.
class DeviceWorker {
 public:
  /// The temporary memory of tasks that run one after another.
  struct Workspace {
    Arena arena;
    Pool::Lease ticket;
  };

  /// Tasks captured as one graph. It may be launched in any stream, so it has its own workspace.
  struct Capture {
    Workspace workspace;
    std::unique_ptr<Device::Graph> graph;
  };

  DeviceWorker(std::shared_ptr<Device> device, std::shared_ptr<Pool> pool);

  void run(const Task& task);

  std::unique_ptr<Capture> capture(std::span<const std::unique_ptr<Task>> tasks);

  /// `accesses` are those of all the captured tasks together.
  void launch(Capture& capture, std::span<const Access> accesses);

  void copy(Block& from, Block& to, std::size_t bytes);

  /// Waits until the host may read the block, or write it.
  void release_to_host(const Block& block, bool writes);

  void wait_for_all() { streams_.wait_for_all(); }

 private:
  Workspace make_workspace();
  void run_in(std::size_t stream, Workspace& workspace, const Task& task);

  /// Chooses a stream and calls enqueue(stream), in the order that the accesses demand.
  template <class Enqueue>
  Stamp in_order(std::span<const Access> accesses, const Enqueue& enqueue);

  std::shared_ptr<Device> device_;
  std::shared_ptr<Pool> pool_;
  Streams streams_;
  std::vector<Workspace> workspaces_;  ///< one per compute stream
};

}  // namespace sparsec
