#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/arena.hpp"
#include "runtime/device_timers.hpp"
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

  DeviceWorker(std::shared_ptr<Device> device, std::shared_ptr<Pool> pool, Profile& profile);

  Worker kind() const { return kind_; }
  bool has_graphs() const { return device_->has_graphs(); }

  void run(const Task& task, Sample sample);

  std::unique_ptr<Capture> capture(std::span<const std::unique_ptr<Task>> tasks);

  /// `accesses` are those of all the captured tasks together.
  void launch(Capture& capture, std::span<const Access> accesses);

  void copy(Block& from, Block& to, ByteRange range);

  /// Waits until the host may read the block, or write it.
  void release_to_host(const Block& block, bool writes);

  /// Keeps all later tasks behind the one that wrote the block.
  void give_way_to(const Block& block) { merge(urgent_, block.written); }

  void wait_for_all() { wait_for(streams_.issued()); }
  void read_timers() { timers_.read_all(); }

 private:
  Workspace make_workspace();
  void run_in(std::size_t stream, Workspace& workspace, const Task& task);

  /// Chooses a stream and calls enqueue(stream), in the order that the accesses demand.
  template <class Enqueue>
  Stamp in_order(std::span<const Access> accesses, bool is_long, const Enqueue& enqueue);

  /// Calls enqueue(), and times its work if the sample or a trace asks for that.
  template <class Enqueue>
  void timed(Sample sample, const Span& span, const Enqueue& enqueue);

  void wait_for(const Clock& needs);

  std::shared_ptr<Device> device_;
  Worker kind_;
  std::shared_ptr<Pool> pool_;
  Profile* profile_;
  Streams streams_;
  DeviceTimers timers_;
  Clock urgent_{};
  std::vector<Workspace> workspaces_;  ///< one per compute stream
};

}  // namespace sparsec
