// An OpenCL driver that offers one GPU with no float64, and can do nothing but describe it.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <cstring>
#include <span>
#include <string_view>

namespace {

cl_int answer(std::span<const std::byte> bytes, void* value, std::size_t* size) {
  if (value != nullptr) std::memcpy(value, bytes.data(), bytes.size());
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

cl_int answer_text(const char* text, void* value, std::size_t* size) {
  return answer(std::as_bytes(std::span(text, std::strlen(text) + 1)), value, size);
}

cl_int answer_number(cl_ulong number, void* value, std::size_t* size) {
  return answer(std::as_bytes(std::span(&number, 1)), value, size);
}

cl_int CL_API_CALL describe_platform(cl_platform_id /*platform*/, cl_platform_info which,
                                     std::size_t /*room*/, void* value, std::size_t* size) {
  if (which == CL_PLATFORM_EXTENSIONS) return answer_text("cl_khr_icd", value, size);
  return answer_text(which == CL_PLATFORM_VERSION ? "OpenCL 1.2 feeble" : "feeble", value, size);
}

cl_int CL_API_CALL describe_device(cl_device_id /*device*/, cl_device_info which,
                                   std::size_t /*room*/, void* value, std::size_t* size) {
  if (which == CL_DEVICE_NAME) return answer_text("Feeble Graphics 100", value, size);
  if (which == CL_DEVICE_TYPE) return answer_number(CL_DEVICE_TYPE_GPU, value, size);
  if (which == CL_DEVICE_DOUBLE_FP_CONFIG) return answer_number(0, value, size);
  return CL_INVALID_VALUE;
}

cl_int CL_API_CALL list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                                cl_device_id* devices, cl_uint* count);

/// Every handle points to a pointer to its driver's functions, so one serves for all.
template <class Handle>
cl_int list_the_handle(Handle* handles, cl_uint* count) {
  static const cl_icd_dispatch functions{.clGetPlatformInfo = describe_platform,
                                         .clGetDeviceIDs = list_devices,
                                         .clGetDeviceInfo = describe_device};
  static const cl_icd_dispatch* object = &functions;
  if (handles != nullptr) *handles = reinterpret_cast<Handle>(&object);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int CL_API_CALL list_devices(cl_platform_id /*platform*/, cl_device_type type, cl_uint /*room*/,
                                cl_device_id* devices, cl_uint* count) {
  return (type & CL_DEVICE_TYPE_GPU) == 0 ? CL_DEVICE_NOT_FOUND : list_the_handle(devices, count);
}

cl_int CL_API_CALL list_platforms(cl_uint /*room*/, cl_platform_id* platforms, cl_uint* count) {
  return list_the_handle(platforms, count);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  const std::string_view wanted = name;
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(list_platforms);
  return wanted == "clGetPlatformInfo" ? reinterpret_cast<void*>(describe_platform) : nullptr;
}
