#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "runtime/device.hpp"
#include "runtime/host_program.hpp"
#include "runtime/task.hpp"

namespace sparsec {
namespace {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  const bool wrong_build =
      status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion;
  throw run_error("CUDA failed in {}: {}{}", action, cudaGetErrorString(status),
                  wrong_build ? "; rebuild with SPARSEC_CUDA_ARCH set for this GPU" : "");
}

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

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

/// A function of the driver, or null if nothing in this process has loaded that. Asking CUDA's
/// runtime instead would start a GPU.
template <class Function>
Function* of_loaded_driver(const char* name) {
  const Owner<void*, dlclose> driver(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
  return driver ? reinterpret_cast<Function*>(dlsym(driver.get(), name)) : nullptr;
}

bool is_on_gpu(const void* address) {
  // The function for one attribute fails on ordinary memory, which compute-sanitizer reports.
  auto* const ask = of_loaded_driver<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* answer = &type;
  return ask != nullptr &&
         ask(1, &question, &answer, reinterpret_cast<CUdeviceptr>(address)) == CUDA_SUCCESS &&
         type == CU_MEMORYTYPE_DEVICE;
}

}  // namespace

std::optional<std::size_t> current_gpu() {
  auto* const ask = of_loaded_driver<CUresult(CUdevice*)>("cuCtxGetDevice");
  CUdevice index = 0;
  if (ask == nullptr || ask(&index) != CUDA_SUCCESS) return std::nullopt;
  return index;
}

void copy_across_memories(std::span<const std::byte> from, void* to) {
  if (from.empty()) return;
  if (!is_on_gpu(from.data()) && !is_on_gpu(to)) {
    std::memcpy(to, from.data(), from.size());
    return;
  }
  check(cudaDeviceSynchronize(), "work on the GPU");
  check(cudaMemcpy(to, from.data(), from.size(), cudaMemcpyDefault), "a copy");
  check(cudaDeviceSynchronize(), "a copy");
}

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
