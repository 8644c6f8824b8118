// Finding and opening OpenCL devices.
#pragma once

#include <string_view>

#include "runtime/device.hpp"

namespace sparsec {

/// The devices to work on, or the reason that there is none. They are those whose name contains
/// `wanted`; if that is empty, the GPUs, or on a machine with no GPU whatever else there is.
GpuSurvey survey_opencl(std::string_view wanted = {});

/// `index` is a position in the survey.
std::shared_ptr<Device> open_opencl(std::size_t index, std::string_view wanted = {});

}  // namespace sparsec
