#include <cuda_runtime_api.h>

#include <array>
#include <string_view>
#include <type_traits>

#include "core/error.hpp"
#include "runtime/device.hpp"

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
using Streams = std::array<StreamOwner, stream_count>;

class CudaGraph final : public Device::Graph {
 public:
  CudaGraph(cudaGraph_t graph, const Streams& streams) : streams_(&streams) {
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, 0), "building a graph");
    executable_.reset(executable);
  }

  void launch(std::size_t stream) override {
    check(cudaGraphLaunch(executable_.get(), (*streams_)[stream].get()), "launching a graph");
  }

 private:
  const Streams* streams_;
  Owner<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) {
    check(cudaSetDevice(index), "opening the GPU");
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, index),
          "opening the GPU");
    for (StreamOwner& owner : streams_) {
      cudaStream_t stream = nullptr;
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
      owner.reset(stream);
    }
    for (auto& owner : events_) {
      cudaEvent_t created = nullptr;
      check(cudaEventCreateWithFlags(&created, cudaEventDisableTiming), "creating an event");
      owner.reset(created);
    }
  }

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

  void zero(void* data, std::size_t bytes) override {
    cudaStream_t stream = streams_[upload_stream].get();
    check(cudaMemsetAsync(data, 0, bytes, stream), "clearing memory");
    check(cudaStreamSynchronize(stream), "clearing memory");
  }

  void copy(std::size_t stream, void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, streams_[stream].get()), "a copy");
  }

  kernels::Cuda context(std::size_t stream) override {
    return {streams_[stream].get(), multiprocessors_, nullptr, nullptr};
  }

  void check_launch(const char* task) override { check(cudaGetLastError(), task); }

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

  void record(Stamp stamp) override {
    check(cudaEventRecord(event(stamp), streams_[stamp.stream].get()), "recording an event");
  }

  void make_stream_wait(std::size_t stream, Stamp stamp) override {
    check(cudaStreamWaitEvent(streams_[stream].get(), event(stamp)), "ordering two streams");
  }

  void make_host_wait(Stamp stamp) override {
    check(cudaEventSynchronize(event(stamp)), "work on the GPU");
  }

 private:
  /// Events are reused in a ring. A reused one stands later in the same stream, so a wait for an
  /// old stamp may be longer than it need be, but is never too short.
  static constexpr std::size_t ring_length = 32;

  cudaEvent_t event(Stamp stamp) const {
    return events_[stamp.stream * ring_length + stamp.serial % ring_length].get();
  }

  int multiprocessors_ = 0;
  Streams streams_;
  std::array<Owner<cudaEvent_t, cudaEventDestroy>, stream_count * ring_length> events_;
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
