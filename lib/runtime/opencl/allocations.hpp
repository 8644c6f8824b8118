// Memory on an OpenCL device, behind addresses.
//
// Views are spans, and slices are offsets, but a cl_mem has no address. So each is given a range of
// the process's addresses with nothing behind it, and a pointer into that is looked up when used.
#pragma once

#include <map>

#include "runtime/opencl/context.hpp"

namespace sparsec::opencl {

class Allocations {
 public:
  struct Place {
    cl_mem memory;
    cl_ulong offset;
  };

  explicit Allocations(const Context& context) : context_(&context), queue_(context.make_queue()) {}

  /// Null if there is no room.
  void* allocate(Memory memory, std::size_t bytes);
  /// No command may still use it.
  void release(Memory memory, void* data) noexcept;
  /// OpenCL does not tell what other processes have taken.
  std::size_t free_bytes() const { return context_->device.gpu.memory_bytes - device_bytes_; }

  /// The null address has the null place.
  Place place_of(const void* address) const;

 private:
  struct Unmapper {
    std::size_t bytes;
    void operator()(void* range) const;
  };
  using Range = std::unique_ptr<void, Unmapper>;

  struct Allocation {
    Owner<cl_mem> memory;  ///< null for host memory that could not be pinned
    Range range;           ///< null for pinned memory, which the driver maps
  };

  void* allocate_on_device(std::size_t bytes);
  void* allocate_on_host(std::size_t bytes);
  Owner<cl_mem> make_buffer(cl_mem_flags flags, std::size_t bytes) const;
  static Range reserve(std::size_t bytes, int protection);

  const Context* context_;
  Owner<cl_command_queue> queue_;
  std::map<const void*, Allocation> on_device_;
  std::map<const void*, Allocation> on_host_;
  std::size_t device_bytes_ = 0;
};

}  // namespace sparsec::opencl
