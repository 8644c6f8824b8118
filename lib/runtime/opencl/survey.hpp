#pragma once

#include <vector>

#include "kernels/opencl/context.hpp"
#include "runtime/device.hpp"
#include "runtime/opencl/api.hpp"

namespace sparsec::opencl {

struct FoundDevice {
  cl_device_id id;
  Gpu gpu;
  std::size_t largest_allocation;
  kernels::opencl::Traits traits;
};

/// The devices of `survey_opencl`. Throws the reason if there is none.
std::vector<FoundDevice> find_devices(const Api& api, std::string_view wanted);

}  // namespace sparsec::opencl
