#include "runtime/opencl/allocations.hpp"

#include <sys/mman.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sparsec::opencl {

void* Allocations::allocate(Memory memory, std::size_t bytes) {
  return memory == Memory::device ? allocate_on_device(bytes) : allocate_on_host(bytes);
}

void* Allocations::allocate_on_device(std::size_t bytes) {
  const auto& [api, device, handle] = *context_;
  // Some drivers promise more than there is, and fail in a later launch.
  if (bytes > free_bytes()) return nullptr;
  Allocation allocation{make_buffer(CL_MEM_READ_WRITE, bytes), reserve(bytes, PROT_NONE)};
  if (!allocation.memory && bytes > device.largest_allocation) {
    throw run_error("an array needs {}, and {} allows {} in one piece; use more ranks",
                    format_bytes(static_cast<double>(bytes)), device.gpu.name,
                    format_bytes(static_cast<double>(device.largest_allocation)));
  }
  if (!allocation.memory || !allocation.range) return nullptr;

  // A buffer takes up room only once it is used.
  cl_mem memory = allocation.memory.get();
  if (api.clEnqueueMigrateMemObjects(queue_.get(), 1, &memory,
                                     CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr,
                                     nullptr) != CL_SUCCESS ||
      api.clFinish(queue_.get()) != CL_SUCCESS) {
    return nullptr;
  }
  void* const data = allocation.range.get();
  on_device_.emplace(data, std::move(allocation));
  device_bytes_ += bytes;
  return data;
}

// OpenCL has no word for pinned memory, but GPUs' drivers pin a buffer that is made and mapped so.
void* Allocations::allocate_on_host(std::size_t bytes) {
  Allocation allocation;
  void* data = nullptr;
  if (context_->device.traits.is_gpu) allocation.memory = make_buffer(CL_MEM_ALLOC_HOST_PTR, bytes);
  if (allocation.memory) {
    data = context_->api.clEnqueueMapBuffer(queue_.get(), allocation.memory.get(), CL_TRUE,
                                            CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0, nullptr,
                                            nullptr, nullptr);
  }
  if (data == nullptr) {
    allocation = {nullptr, reserve(bytes, PROT_READ | PROT_WRITE)};
    data = allocation.range.get();
  }
  if (data != nullptr) on_host_.emplace(data, std::move(allocation));
  return data;
}

void Allocations::release(Memory memory, void* data) noexcept {
  const auto node = (memory == Memory::device ? on_device_ : on_host_).extract(data);
  const Allocation& allocation = node.mapped();
  if (memory == Memory::device) {
    device_bytes_ -= allocation.range.get_deleter().bytes;
  } else if (allocation.memory) {
    const Api& api = context_->api;
    api.clEnqueueUnmapMemObject(queue_.get(), allocation.memory.get(), data, 0, nullptr, nullptr);
    api.clFinish(queue_.get());
  }
}

Allocations::Place Allocations::place_of(const void* address) const {
  if (address == nullptr) return {nullptr, 0};
  if (const auto next = on_device_.upper_bound(address); next != on_device_.begin()) {
    const auto& [start, allocation] = *std::prev(next);
    const std::size_t offset =
        static_cast<const std::byte*>(address) - static_cast<const std::byte*>(start);
    if (offset < allocation.range.get_deleter().bytes) return {allocation.memory.get(), offset};
  }
  throw run_error("an OpenCL kernel was given an array that is not on its device");
}

Owner<cl_mem> Allocations::make_buffer(cl_mem_flags flags, std::size_t bytes) const {
  const Api& api = context_->api;
  return {api.clCreateBuffer(context_->handle.get(), flags, bytes, nullptr, nullptr),
          {api.clReleaseMemObject}};
}

Allocations::Range Allocations::reserve(std::size_t bytes, int protection) {
  void* const range = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return {range == MAP_FAILED ? nullptr : range, {bytes}};
}

void Allocations::Unmapper::operator()(void* range) const { munmap(range, bytes); }

}  // namespace sparsec::opencl
