// All that the queue asks of an accelerator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernels/context.hpp"

namespace sparsec {

class Task;

enum class Memory { host, device };

constexpr Memory other_than(Memory memory) {
  return memory == Memory::host ? Memory::device : Memory::host;
}

/// What a task can run on. A queue has the CPU, and at most one of the others.
enum class Worker { cpu, cuda, opencl };

constexpr const char* name_of(Worker worker) {
  if (worker == Worker::cpu) return "cpu";
  return worker == Worker::cuda ? "cuda" : "opencl";
}

/// Streams run their work in order, and independently of each other.
constexpr std::size_t compute_streams = 3;
constexpr std::size_t upload_stream = compute_streams;
constexpr std::size_t download_stream = compute_streams + 1;
constexpr std::size_t stream_count = compute_streams + 2;

/// A point in a stream that can be waited for. Numbers rise by one, from 1, within each stream, and
/// only the latest `events_kept` are waited for.
struct Event {
  std::size_t stream;
  std::uint64_t number;
};
constexpr std::size_t events_kept = 32;

/// A device has this many timers, each for one piece of work at a time.
constexpr std::size_t timer_count = 512;

/// In seconds of `seconds_now`.
struct Interval {
  double start;
  double length;
};

/// The temporary memory of a task, on the device.
struct TaskRoom {
  kernels::Scratch* scratch;
  unsigned* ticket;  ///< a counter that is zero between kernels
};

class Device {
 public:
  /// Captured work that can be launched again and again.
  class Graph {
   public:
    virtual ~Graph() = default;
    virtual void launch(std::size_t stream) = 0;
  };

  virtual ~Device() = default;

  virtual Worker kind() const = 0;

  /// Null if there is no room. Host memory is pinned, so that copies need not wait for the host.
  /// An address on the device may be offset within its allocation, but not followed by the host.
  virtual void* allocate(Memory memory, std::size_t bytes) = 0;
  virtual void release(Memory memory, void* data) noexcept = 0;
  /// How much more of the device's own memory there is, which other processes may be using too.
  virtual std::size_t free_bytes() const = 0;
  /// Zeroes device memory, and waits until that is done.
  virtual void zero(void* data, std::size_t bytes) = 0;

  /// The stream, which is one of the two for copies, tells the direction.
  virtual void copy(std::size_t stream, void* to, const void* from, std::size_t bytes) = 0;
  /// Puts the task's kernels into the stream, and throws if they could not be launched.
  virtual void launch(std::size_t stream, const Task& task, TaskRoom room) = 0;

  virtual bool has_graphs() const { return false; }
  /// Collects the work that `submit` puts into the stream, without running it.
  virtual std::unique_ptr<Graph> capture(std::size_t /*stream*/,
                                         const std::function<void()>& /*submit*/) {
    return nullptr;
  }

  /// Marks the present end of the event's stream.
  virtual void record(Event event) = 0;
  virtual void make_stream_wait(std::size_t stream, Event event) = 0;
  virtual void make_host_wait(Event event) = 0;

  /// Times the work that goes into the stream between these two calls.
  virtual void start_timer(std::size_t stream, std::size_t timer) = 0;
  virtual void stop_timer(std::size_t stream, std::size_t timer) = 0;
  /// Waits for that work.
  virtual Interval read_timer(std::size_t timer) = 0;
};

struct Gpu {
  std::string name;
  std::string bus_id;  ///< on the PCI bus, such as 0000:3b:00.0
  std::size_t memory_bytes;
};

/// The GPUs that this process may use, or the reason that there is none.
struct GpuSurvey {
  std::vector<Gpu> gpus;
  std::string problem;
};

constexpr bool built_with_cuda = SPARSEC_HAS_CUDA != 0;
constexpr bool built_with_opencl = SPARSEC_HAS_OPENCL != 0;

GpuSurvey survey_gpus();

/// `index` is a position in the survey.
std::shared_ptr<Device> open_gpu(std::size_t index);

}  // namespace sparsec
