#pragma once

#include "runtime/opencl/survey.hpp"

namespace sparsec::opencl {

/// One open device, as all its parts see it.
struct Context {
  Api api;
  FoundDevice device;
  Owner<cl_context> handle;

  Context(std::size_t index, std::string_view wanted)
      : device(find_devices(api, wanted).at(index)),
        handle(create("opening the device", api.clReleaseContext, api.clCreateContext, nullptr, 1,
                      &device.id, nullptr, nullptr)) {}

  /// It runs its commands in order.
  Owner<cl_command_queue> make_queue(cl_command_queue_properties properties = 0) const {
    return create("creating a queue", api.clReleaseCommandQueue, api.clCreateCommandQueue,
                  handle.get(), device.id, properties);
  }
};

}  // namespace sparsec::opencl
