#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>

#include "core/stopwatch.hpp"
#include "runtime/cuda_check.hpp"
#include "runtime/device.hpp"
#include "runtime/owner.hpp"
#include "runtime/task.hpp"

namespace sparsec {
namespace {

using StreamOwner = Owner<cudaStream_t, cudaStreamDestroy>;
using EventOwner = Owner<cudaEvent_t, cudaEventDestroy>;
using CudaStreams = std::array<StreamOwner, stream_count>;

StreamOwner make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return StreamOwner(stream);
}

EventOwner make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return EventOwner(event);
}

void wait_for(cudaEvent_t event) { check(cudaEventSynchronize(event), "work on the GPU"); }

double seconds_between(const EventOwner& first, const EventOwner& second) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, first.get(), second.get()), "reading a timer");
  return 1e-3 * milliseconds;
}

class CudaGraph final : public Device::Graph {
 public:
  CudaGraph(cudaGraph_t graph, const CudaStreams& streams) : streams_(&streams) {
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, 0), "building a graph");
    executable_.reset(executable);
  }

  void launch(std::size_t stream) override {
    check(cudaGraphLaunch(executable_.get(), (*streams_)[stream].get()), "launching a graph");
  }

 private:
  const CudaStreams* streams_;
  Owner<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) {
    check(cudaSetDevice(index), "opening the GPU");
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, index),
          "opening the GPU");
    std::ranges::generate(streams_, make_stream);
    std::ranges::generate(events_, [] { return make_event(cudaEventDisableTiming); });
    anchor_stream_ = make_stream();
    anchor_ = make_event(cudaEventDefault);
  }

  Worker kind() const override { return Worker::cuda; }

  void* allocate(Memory memory, std::size_t bytes) override {
    void* data = nullptr;
    const cudaError_t status =
        memory == Memory::host ? cudaMallocHost(&data, bytes) : cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // clears the error, since the caller may try again
      return nullptr;
    }
    check(status, "allocating memory");
    return data;
  }

  void release(Memory memory, void* data) noexcept override {
    cudaDeviceSynchronize();
    if (memory == Memory::host) {
      cudaFreeHost(data);
    } else {
      cudaFree(data);
    }
  }

  std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return free;
  }

  void zero(void* data, std::size_t bytes) override {
    cudaStream_t stream = streams_[upload_stream].get();
    check(cudaMemsetAsync(data, 0, bytes, stream), "clearing memory");
    check(cudaStreamSynchronize(stream), "clearing memory");
  }

  void copy(std::size_t stream, void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, streams_[stream].get()), "a copy");
  }

  void launch(std::size_t stream, const Task& task, TaskRoom room) override {
    task.run(kernels::Cuda{streams_[stream].get(), multiprocessors_, room.scratch, room.ticket});
    check(cudaGetLastError(), task.name());
  }

  bool has_graphs() const override { return true; }

  std::unique_ptr<Graph> capture(std::size_t stream, const std::function<void()>& submit) override {
    cudaStream_t handle = streams_[stream].get();
    // Relaxed, because a task may have to allocate its scratch memory.
    check(cudaStreamBeginCapture(handle, cudaStreamCaptureModeRelaxed), "capturing a graph");
    cudaGraph_t graph = nullptr;
    try {
      submit();
    } catch (...) {
      if (cudaStreamEndCapture(handle, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check(cudaStreamEndCapture(handle, &graph), "capturing a graph");
    const Owner<cudaGraph_t, cudaGraphDestroy> owner(graph);
    return std::make_unique<CudaGraph>(graph, streams_);
  }

  void record(Event event) override { record_in(event.stream, event_of(event)); }

  void make_stream_wait(std::size_t stream, Event event) override {
    check(cudaStreamWaitEvent(streams_[stream].get(), event_of(event)), "ordering two streams");
  }

  void make_host_wait(Event event) override { wait_for(event_of(event)); }

  void start_timer(std::size_t stream, std::size_t timer) override {
    auto& [start, stop] = timers_[timer];
    if (!start) timers_[timer] = {make_event(cudaEventDefault), make_event(cudaEventDefault)};
    record_in(stream, start.get());
  }

  void stop_timer(std::size_t stream, std::size_t timer) override {
    record_in(stream, timers_[timer].stop.get());
  }

  Interval read_timer(std::size_t timer) override {
    const auto& [start, stop] = timers_[timer];
    wait_for(stop.get());
    // CUDA gives only differences, as floats, so they are taken from an event of the last second.
    if (seconds_now() > anchor_time_ + 1) {
      check(cudaEventRecord(anchor_.get(), anchor_stream_.get()), "reading the GPU's clock");
      wait_for(anchor_.get());
      anchor_time_ = seconds_now();
    }
    return {anchor_time_ + seconds_between(anchor_, start), seconds_between(start, stop)};
  }

 private:
  struct Timer {
    EventOwner start;
    EventOwner stop;
  };

  cudaEvent_t event_of(Event event) const {
    return events_[event.stream * events_kept + event.number % events_kept].get();
  }

  void record_in(std::size_t stream, cudaEvent_t event) const {
    check(cudaEventRecord(event, streams_[stream].get()), "recording an event");
  }

  int multiprocessors_ = 0;
  CudaStreams streams_;
  std::array<EventOwner, stream_count * events_kept> events_;
  std::array<Timer, timer_count> timers_;
  StreamOwner anchor_stream_;
  EventOwner anchor_;
  double anchor_time_ = -1;
};

}  // namespace

GpuSurvey survey_gpus() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return {{}, "no NVIDIA driver is installed"};
  }
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {{}, cudaGetErrorString(status)};
  }
  GpuSurvey survey;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp about{};
    check(cudaGetDeviceProperties(&about, index), "listing the GPUs");
    survey.gpus.push_back({std::data(about.name),
                           fmt::format("{:04x}:{:02x}:{:02x}.0", about.pciDomainID, about.pciBusID,
                                       about.pciDeviceID),
                           about.totalGlobalMem});
  }
  return survey;
}

std::shared_ptr<Device> open_gpu(std::size_t index) {
  return std::make_shared<CudaDevice>(static_cast<int>(index));
}

}  // namespace sparsec
