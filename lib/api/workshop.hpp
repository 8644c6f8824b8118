#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "comm/resources.hpp"
#include "core/log.hpp"
#include "runtime/queue.hpp"
#include "sparsec/context.hpp"

namespace sparsec {

/// A solver's ranks, cores, device and log. Unlike the program, it binds no thread to a core.
class Workshop {
 public:
  Workshop(MPI_Comm comm, Context context);

  const Communicator& comm() const { return comm_; }
  Log& log() { return log_; }

  /// The first call chooses the device.
  Queue& open_queue(bool problem_is_tiny);
  Queue& queue() { return *queue_; }

  double root_memory() const { return resources_.root_memory(); }

  int threads() const { return threads_; }

  /// All ranks throw unless each one's array has its length.
  void require_length(std::string_view name, std::size_t length, std::size_t needed) const;

  /// Copies a caller's array, from any memory, to where tasks work on it.
  template <class T>
  void take(std::span<const std::byte> array, Buffer<T>& buffer) {
    take_bytes(array, write(buffer).access);
  }

  template <class T>
  void give(const Buffer<T>& buffer, std::span<std::byte> array) {
    give_bytes(read(buffer).access, array);
  }

 private:
  std::shared_ptr<Device> open_device(bool problem_is_tiny) const;
  Memory task_memory() const { return queue_->has_device() ? Memory::device : Memory::host; }
  void take_bytes(std::span<const std::byte> array, Access buffer);
  void give_bytes(Access buffer, std::span<std::byte> array);

  Communicator comm_;
  Context context_;
  Resources resources_;
  Log log_;
  int threads_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace sparsec
