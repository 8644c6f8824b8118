#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "runtime/arena.hpp"
#include "runtime/buffer.hpp"
#include "runtime/device_worker.hpp"
#include "runtime/task.hpp"

namespace sparsec {

/// A run of tasks that can be replayed, on a GPU as one graph. It keeps its buffers alive and its
/// kernels' parameters frozen. If a buffer is resized, the next replay builds the graph anew.
class Recording {
 private:
  friend class Queue;

  std::size_t count_resizes() const;

  std::vector<std::unique_ptr<Task>> tasks_;
  std::vector<Access> accesses_;  ///< one per buffer, for the run as a whole
  std::vector<std::shared_ptr<Storage>> pinned_;
  bool all_on_device_ = true;
  std::unique_ptr<DeviceWorker::Capture> capture_;
  std::size_t resizes_at_capture_ = 0;
};

/// Runs tasks on a rank's cores or its GPU, with the result of running them in the order given.
///
/// A task goes to the GPU if there is one and the kernel has a body for it; `submit` then returns
/// without waiting. Any other task runs on the CPU before `submit` returns. Data follows the tasks.
/// Only the main thread may use a queue.
class Queue {
 public:
  explicit Queue(int threads, const std::shared_ptr<Device>& device = nullptr);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  /// The marks stand in the order of the kernel's `Views`.
  template <class Kernel, class... Marks>
  void submit(const Kernel& kernel, const Marks&... marks) {
    if (recording_ == nullptr) {
      run(KernelTask<Kernel, Marks...>(kernel, marks...));
    } else {
      add_to_recording(std::make_unique<KernelTask<Kernel, Marks...>>(kernel, marks...));
    }
  }

  /// A buffer's elements on the host, once earlier tasks are done with them. The view is good until
  /// the buffer is resized or the next task uses it; a view for reading, until one writes it.
  template <class T>
  std::span<T> on_host(const Mark<T>& mark) {
    prepare(mark.accesses(), Memory::host, "the host");
    return mark.view(Memory::host);
  }

  template <class T>
  std::span<const T> fetch(const Buffer<T>& buffer) {
    return on_host(read(buffer));
  }

  /// Starts the copy that a later `fetch` needs, and does not wait for it.
  template <class T>
  void prefetch(const Buffer<T>& buffer) {
    make_valid(buffer.storage(), Memory::host, "the host");
  }

  /// Starts to move the buffer to the GPU, if there is one, and gives up its host memory.
  template <class T>
  void settle(Buffer<T>& buffer) {
    if (!device_) return;
    make_valid(buffer.storage(), Memory::device, "the GPU");
    buffer.storage().in(Memory::host) = {};
  }

  /// A buffer of these elements that is only to be read. Without a GPU it makes no copy, so they
  /// must outlive it.
  template <class T>
  Buffer<T> borrow(std::span<const T> elements) {
    Buffer<T> buffer(elements.size());
    buffer.storage().in(Memory::host) = {
        Pool::Lease(new Block{const_cast<T*>(elements.data()), elements.size_bytes()}), true};
    settle(buffer);
    wait();
    return buffer;
  }

  /// Gives the buffer this size and these elements.
  template <class T, std::ranges::sized_range Range>
  void assign(Buffer<T>& buffer, const Range& values) {
    buffer.resize(std::ranges::size(values));
    std::ranges::copy(values, on_host(write(buffer)).begin());
  }

  template <class T>
  void set(Buffer<T>& buffer, const T& value) {
    assign(buffer, std::span(&value, 1));
  }

  /// Collects the tasks that `submit_tasks` submits, without running them. It may not use the host.
  Recording record(const std::function<void()>& submit_tasks);
  void replay(Recording& recording);

  /// Waits until all tasks are done.
  void wait();

  /// While this lives, long CPU tasks call `poll` on the main thread now and then.
  class Polling {
   public:
    Polling(Queue& queue, std::function<void()> poll) : cpu_(&queue.cpu_) {
      cpu_->poll = std::move(poll);
    }
    Polling(const Polling&) = delete;
    Polling& operator=(const Polling&) = delete;
    ~Polling() { cpu_->poll = nullptr; }

   private:
    kernels::Cpu* cpu_;
  };

  bool has_device() const { return device_ != nullptr; }
  Pool& pool() { return *pool_; }

 private:
  void run(const Task& task);
  void add_to_recording(std::unique_ptr<Task> task);

  /// Makes the buffers ready for these accesses in this memory.
  void prepare(std::span<const Access> accesses, Memory memory, const char* user);
  void make_valid(Storage& storage, Memory memory, const char* user);
  Storage::Copy& allocated(Storage& storage, Memory memory);

  std::shared_ptr<Pool> pool_;
  Arena host_scratch_;
  kernels::Cpu cpu_;
  std::unique_ptr<DeviceWorker> device_;
  Recording* recording_ = nullptr;
};

template <class T>
Buffer<T> buffer_of(Queue& queue, const std::vector<T>& values) {
  Buffer<T> buffer;
  queue.assign(buffer, values);
  return buffer;
}

}  // namespace sparsec
