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

enum class Memory { host, device };

/// Streams run their work in order, and independently of each other.
constexpr std::size_t compute_streams = 3;
constexpr std::size_t upload_stream = compute_streams;
constexpr std::size_t download_stream = compute_streams + 1;
constexpr std::size_t stream_count = compute_streams + 2;

/// The end of one piece of work. Serial numbers rise from 1 within each stream.
struct Stamp {
  std::size_t stream;
  std::uint64_t serial;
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

  /// Null if there is no room. Host memory is pinned, so that copies need not wait for the host.
  virtual void* allocate(Memory memory, std::size_t bytes) = 0;
  virtual void release(Memory memory, void* data) noexcept = 0;
  /// Zeroes device memory, and waits until that is done.
  virtual void zero(void* data, std::size_t bytes) = 0;

  virtual void copy(std::size_t stream, void* to, const void* from, std::size_t bytes) = 0;
  /// A context for kernels in this stream, as yet without scratch memory or ticket.
  virtual kernels::Cuda context(std::size_t stream) = 0;
  /// Throws if the task's kernels could not be launched.
  virtual void check_launch(const char* task) = 0;
  /// Collects the work that `submit` puts into the stream, without running it.
  virtual std::unique_ptr<Graph> capture(std::size_t stream,
                                         const std::function<void()>& submit) = 0;

  /// Marks the present end of the stamp's stream.
  virtual void record(Stamp stamp) = 0;
  virtual void make_stream_wait(std::size_t stream, Stamp stamp) = 0;
  virtual void make_host_wait(Stamp stamp) = 0;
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

GpuSurvey survey_gpus();

/// `index` is a position in the survey.
std::shared_ptr<Device> open_gpu(std::size_t index);

}  // namespace sparsec
