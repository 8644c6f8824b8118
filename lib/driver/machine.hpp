#pragma once

#include <memory>
#include <optional>
#include <string>

#include "comm/resources.hpp"
#include "core/log.hpp"
#include "driver/config/settings.hpp"
#include "driver/memory_need.hpp"
#include "driver/trace_file.hpp"
#include "driver/usage.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// What this rank computes with. The device is chosen only once the size of the problem is known.
/// It writes its choices back to the settings.
class Machine {
 public:
  Machine(const Communicator& comm, Settings& settings, Log& log);

  /// A tiny problem would spend longer waiting for a GPU than computing, so "auto" keeps it on the
  /// CPU. Call this once.
  Queue& open_queue(bool problem_is_tiny);

  Queue& queue() { return *queue_; }

  double root_memory() const { return resources_.root_memory(); }

  /// Refuses a problem that needs more per rank than there is. `key` is what made it so large.
  void require_memory(const MemoryNeed& need, std::string_view key) const;

  /// Finds where the time has gone. All ranks call this, and `write_trace`.
  void take_stock(double seconds) { usage_.emplace(*comm_, *queue_, seconds); }
  const std::optional<Usage>& usage() const { return usage_; }

  bool is_tracing() const { return trace_file_.has_value(); }
  /// If the settings ask for one.
  void write_trace(const Path& path);

 private:
  /// Of the smallest CUDA GPU that a large problem would run on; 0 if a rank would have none.
  double gpu_memory() const;
  bool hands_device_memory_to_mpi() const;
  NamedDevice open_device(bool problem_is_tiny) const;
  NamedDevice open_opencl_device() const;

  const Communicator* comm_;
  Settings* settings_;
  Log* log_;
  Resources resources_;
  int threads_;
  std::unique_ptr<Queue> queue_;
  std::optional<TraceFile> trace_file_;
  std::optional<Usage> usage_;
};

}  // namespace sparsec
