#include "runtime/opencl/survey.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.hpp"
#include "core/kept_signal_handlers.hpp"
#include "core/text.hpp"
#include "runtime/opencl.hpp"

namespace sparsec::opencl {
namespace {

using kernels::opencl::Traits;

/// Zero if the device does not say.
template <class Value>
Value fact_of(const Api& api, cl_device_id id, cl_device_info which) {
  Value value{};
  return api.clGetDeviceInfo(id, which, sizeof(value), &value, nullptr) == CL_SUCCESS ? value
                                                                                      : Value{};
}

/// Calls one of the clGet...IDs functions, which fail where there is nothing to list.
template <class Id, class Get, class... Arguments>
std::vector<Id> list_from(Get* get, Arguments... arguments) {
  cl_uint count = 0;
  if (get(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  check(get(arguments..., count, ids.data(), nullptr), "listing the devices");
  return ids;
}

/// Empty unless the driver has the extension cl_khr_pci_bus_info.
std::string bus_id_of(const Api& api, cl_device_id id) {
  constexpr cl_device_info pci_bus_info = 0x410F;
  const auto place = fact_of<std::array<cl_uint, 4>>(api, id, pci_bus_info);
  if (place == std::array<cl_uint, 4>{}) return {};
  return fmt::format("{:04x}:{:02x}:{:02x}.{}", place[0], place[1], place[2], place[3]);
}

struct Candidate {
  FoundDevice device;
  cl_platform_id platform;
  const char* lack;  ///< null if it will do
};

Candidate examine(const Api& api, cl_platform_id platform, cl_device_id id) {
  const bool is_gpu = (fact_of<cl_device_type>(api, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  // A CPU runs a group's items one after another, and those of a small one share cache lines.
  const std::size_t largest_group = std::min<std::size_t>(
      fact_of<std::size_t>(api, id, CL_DEVICE_MAX_WORK_GROUP_SIZE), is_gpu ? 1024 : 64);
  const std::string extensions = text_from(api.clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS);
  const Traits traits{std::max(fact_of<cl_uint>(api, id, CL_DEVICE_MAX_COMPUTE_UNITS), 1U),
                      static_cast<unsigned>(std::bit_floor(largest_group)), is_gpu,
                      extensions.find("cl_nv_compiler_options") != std::string::npos};

  const char* lack = nullptr;
  if (fact_of<cl_device_fp_config>(api, id, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
    lack = "has no float64, which sparsec needs for positions and sums even in single precision";
  } else if (fact_of<cl_bool>(api, id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    lack = "has no compiler";
  } else if (largest_group < Traits::smallest_group) {
    lack = "has work groups of fewer than 32 items";
  }
  const Gpu gpu{text_from(api.clGetDeviceInfo, id, CL_DEVICE_NAME), bus_id_of(api, id),
                fact_of<cl_ulong>(api, id, CL_DEVICE_GLOBAL_MEM_SIZE)};
  return {
      {id, gpu, fact_of<cl_ulong>(api, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE), traits}, platform, lack};
}

std::vector<Candidate> all_candidates(const Api& api) {
  const KeptSignalHandlers handlers;  // PoCL replaces them when it starts
  std::vector<Candidate> all;
  for (cl_platform_id platform : list_from<cl_platform_id>(api.clGetPlatformIDs)) {
    for (cl_device_id id :
         list_from<cl_device_id>(api.clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      all.push_back(examine(api, platform, id));
    }
  }
  if (all.empty()) throw run_error("no OpenCL driver with a device is installed");
  return all;
}

/// A GPU that will not do is reported, not passed over for a CPU.
std::vector<Candidate> wanted_among(std::vector<Candidate> all, std::string_view wanted) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Candidate& one : all) names.push_back(in_quotes(one.device.gpu.name));
  const bool has_gpu =
      std::ranges::any_of(all, [](const Candidate& one) { return one.device.traits.is_gpu; });
  std::erase_if(all, [&](const Candidate& one) {
    return wanted.empty() ? has_gpu && !one.device.traits.is_gpu
                          : one.device.gpu.name.find(wanted) == std::string::npos;
  });
  if (!all.empty()) return all;
  throw run_error("none has {} in its name; there is {}", in_quotes(wanted),
                  fmt::join(names, ", "));
}

}  // namespace

std::vector<FoundDevice> find_devices(const Api& api, std::string_view wanted) {
  const std::vector<Candidate> candidates = wanted_among(all_candidates(api), wanted);
  const auto first = std::ranges::find(candidates, nullptr, &Candidate::lack);
  if (first == candidates.end()) {
    throw run_error("{} {}", in_quotes(candidates[0].device.gpu.name), candidates[0].lack);
  }
  // Two drivers may offer the same device, so all come from one.
  std::vector<FoundDevice> devices;
  for (const Candidate& one : candidates) {
    if (one.lack == nullptr && one.platform == first->platform) devices.push_back(one.device);
  }
  return devices;
}

}  // namespace sparsec::opencl

sparsec::GpuSurvey sparsec::survey_opencl(std::string_view wanted) {
  GpuSurvey survey;
  try {
    for (const auto& device : opencl::find_devices({}, wanted)) survey.gpus.push_back(device.gpu);
  } catch (const Error& error) {
    survey.problem = error.what();
  }
  return survey;
}
