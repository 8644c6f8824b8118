#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "runtime/arena.hpp"
#include "runtime/buffer.hpp"
#include "runtime/device_worker.hpp"
#include "runtime/recording.hpp"
#include "runtime/slices.hpp"
#include "runtime/task.hpp"

namespace sparsec {

/// Runs tasks on a rank's cores or its GPU, with the result of running them in the order given.
///
/// A task goes to the GPU if there is one and the kernel has a body for it; `submit` then returns
/// without waiting. Any other task runs on the CPU before `submit` returns. Data follows the tasks.
/// Only the main thread may use a queue.
class Queue {
 public:
  explicit Queue(int threads, const std::shared_ptr<Device>& device = nullptr,
                 std::shared_ptr<Profile> profile = std::make_shared<Profile>());
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  /// The marks stand in the order of the kernel's `Views`.
  template <class Kernel, class... Marks>
  void submit(const Kernel& kernel, const Marks&... marks) {
    if (recording_ == nullptr) {
      run(KernelTask<Kernel, Marks...>(kernel, marks...));
    } else {
      recording_->add(std::make_unique<KernelTask<Kernel, Marks...>>(kernel, marks...));
    }
  }

  /// A buffer's elements on the host, once earlier tasks are done with them. The view is good until
  /// the buffer is resized or the next task uses it; a view for reading, until one writes it.
  template <class T>
  std::span<T> on_host(const Mark<T>& mark) {
    hand_over(mark.access, Memory::host);
    return mark.view(Memory::host);
  }

  template <class T>
  std::span<const T> fetch(const Buffer<T>& buffer) {
    return on_host(read(buffer));
  }

  /// The elements as they are now, whatever later tasks do. From a device, only the host's memory
  /// is needed for that, and the copy goes on beside them until it is fetched.
  template <class T>
  Buffer<T> host_copy(const Buffer<T>& buffer) {
    Buffer<T> copy(buffer.size());
    copy_to_host(buffer.storage(), copy.storage());
    return copy;
  }

  /// `on_host` in either memory, and without the element type, for a library such as MPI.
  std::span<std::byte> hand_over(Access access, Memory memory);

  /// Starts the copy that a later `fetch` needs, and does not wait for it.
  template <class T>
  void prefetch(const Buffer<T>& buffer) {
    prefetch(buffer.storage(), Memory::host);
  }
  void prefetch(Storage& storage, Memory memory);

  /// Holds later tasks back until this buffer is written. A long kernel that started beside its
  /// writer could take the whole GPU first.
  void hurry(Storage& storage) {
    const Storage::Copy& copy = storage.in(Memory::device);
    if (copy.block) device_->give_way_to(*copy.block);
  }

  /// Starts to move the buffer to the GPU, if there is one, and gives up its host memory.
  template <class T>
  void settle(Buffer<T>& buffer) {
    if (!device_) return;
    prefetch(buffer.storage(), Memory::device);
    buffer.storage().drop_host_copy();
  }

  /// A buffer of these elements that is only to be read. Without a GPU it makes no copy, so they
  /// must outlive it.
  template <class T>
  Buffer<T> borrow(std::span<const T> elements) {
    Buffer<T> buffer = buffer_over(elements);
    settle(buffer);
    wait();
    return buffer;
  }

  /// Cuts a buffer before each of these elements. The mark says what the slices' tasks may do, and
  /// whether they need the old contents.
  template <class T>
  Slices<T> split(const Mark<T>& mark, std::vector<std::size_t> cuts) {
    for (std::size_t& cut : cuts) cut *= sizeof(T);
    return Slices<T>(split_bytes(mark.access, cuts));
  }
  Split split_bytes(Access access, std::span<const std::size_t> cuts);

  /// Brings both layouts up to date, on the worker that holds the current one.
  void convert(Records& records) { convert(records, device_ ? Memory::device : Memory::host); }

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

  /// While this lives, long CPU tasks call `poll` on the main thread now and then. With a device,
  /// it is also called before each CPU task.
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
  Worker worker() const { return device_ ? device_->kind() : Worker::cpu; }
  Pool& pool() { return *pool_; }

  /// Waits for the tasks that were timed, so that it covers all so far.
  const Profile& profile();

  /// The first task since the last call that ran on the CPU for want of a body for the device, or
  /// null.
  const char* take_fallback() { return std::exchange(fallback_, nullptr); }

  struct Options {
    /// Waits for each task, so that a fault is reported with the name of the task that made it.
    bool serial = false;
    /// Where MPI is handed the buffers that it is to send or to fill.
    Memory message_memory = Memory::host;
  } options;

 private:
  void run(const Task& task);
  /// The same on a given worker, with its layouts taken to be up to date.
  void run_on(Worker worker, const Task& task);
  void run_on_cpu(const Task& task, Sample sample);
  void launch_graph(Recording& recording);

  /// Refuses what slices forbid, and converts what is stale. Returns whether any has two layouts.
  bool admit(std::span<const Access> accesses, Memory memory, const char* user);
  void convert(Records& records, Memory preferred);
  static void outdate_other_layouts(std::span<const Access> accesses);

  /// Makes the buffers ready for these accesses in this memory.
  void place(std::span<const Access> accesses, Memory memory, const char* user);
  void make_valid(Storage& storage, Memory memory, const char* user);
  void copy_to_host(Storage& from, Storage& to);

  std::shared_ptr<Profile> profile_;
  std::shared_ptr<Pool> pool_;
  Arena host_scratch_;
  kernels::Cpu cpu_;
  std::unique_ptr<DeviceWorker> device_;
  Recording* recording_ = nullptr;
  const char* fallback_ = nullptr;
};

template <class T>
Buffer<T> buffer_of(Queue& queue, const std::vector<T>& values) {
  Buffer<T> buffer;
  queue.assign(buffer, values);
  return buffer;
}

}  // namespace sparsec
