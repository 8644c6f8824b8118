#include <cuda.h>
#include <dlfcn.h>
#include <link.h>

#include <cstring>

#include "runtime/cuda_check.hpp"
#include "runtime/host_program.hpp"

namespace sparsec {
namespace {

/// The driver's own functions, since asking CUDA's runtime would start a GPU.
struct Driver {
  decltype(&cuCtxGetDevice) current_device;
  /// The function for one attribute fails on ordinary memory, which compute-sanitizer reports.
  decltype(&cuPointerGetAttributes) pointer_attributes;
};

std::optional<Driver> find_driver() {
  void* const library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return std::nullopt;
  return Driver{reinterpret_cast<decltype(&cuCtxGetDevice)>(dlsym(library, "cuCtxGetDevice")),
                reinterpret_cast<decltype(&cuPointerGetAttributes)>(
                    dlsym(library, "cuPointerGetAttributes"))};
}

/// Nothing until some part of this process has loaded it.
std::optional<Driver> loaded_driver() {
  // For a library that is not loaded, dlopen would search the disk each time.
  const auto is_driver = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
    return std::strstr(library->dlpi_name, "libcuda.so") != nullptr ? 1 : 0;
  };
  if (dl_iterate_phdr(is_driver, nullptr) == 0) return std::nullopt;
  static const std::optional<Driver> driver = find_driver();
  return driver;
}

bool is_on_gpu(const Driver& driver, const void* address) {
  CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* answer = &type;
  const CUresult status =
      driver.pointer_attributes(1, &question, &answer, reinterpret_cast<CUdeviceptr>(address));
  return status == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE;
}

}  // namespace

std::optional<std::size_t> current_gpu() {
  const std::optional<Driver> driver = loaded_driver();
  CUdevice index = 0;
  if (!driver || driver->current_device(&index) != CUDA_SUCCESS) return std::nullopt;
  return index;
}

void copy_across_memories(std::span<const std::byte> from, void* to) {
  if (from.empty()) return;
  const std::optional<Driver> driver = loaded_driver();
  if (!driver || (!is_on_gpu(*driver, from.data()) && !is_on_gpu(*driver, to))) {
    std::memcpy(to, from.data(), from.size());
    return;
  }
  check(cudaDeviceSynchronize(), "work on the GPU");
  check(cudaMemcpy(to, from.data(), from.size(), cudaMemcpyDefault), "a copy");
  check(cudaDeviceSynchronize(), "a copy");
}

}  // namespace sparsec
