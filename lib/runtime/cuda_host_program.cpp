#include <cuda.h>
#include <dlfcn.h>
#include <link.h>

#include <cstring>

#include "runtime/cuda_check.hpp"
#include "runtime/host_program.hpp"
#include "runtime/owner.hpp"

namespace sparsec {
namespace {

/// The driver, if some part of this process has loaded it. Asking CUDA's runtime instead would
/// start a GPU.
class LoadedDriver {
 public:
  LoadedDriver() {
    // For a library that is not loaded, dlopen would search the disk.
    const auto is_driver = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
      return std::strstr(library->dlpi_name, "libcuda.so") != nullptr ? 1 : 0;
    };
    if (dl_iterate_phdr(is_driver, nullptr) == 0) return;
    library_.reset(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
  }

  std::optional<std::size_t> current_gpu() const {
    auto* const ask = function<decltype(cuCtxGetDevice)>("cuCtxGetDevice");
    CUdevice index = 0;
    if (ask == nullptr || ask(&index) != CUDA_SUCCESS) return std::nullopt;
    return index;
  }

  bool is_on_gpu(const void* address) const {
    // The function for one attribute fails on ordinary memory, which compute-sanitizer reports.
    auto* const ask = function<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* answer = &type;
    return ask != nullptr &&
           ask(1, &question, &answer, reinterpret_cast<CUdeviceptr>(address)) == CUDA_SUCCESS &&
           type == CU_MEMORYTYPE_DEVICE;
  }

 private:
  template <class Function>
  Function* function(const char* name) const {
    return library_ ? reinterpret_cast<Function*>(dlsym(library_.get(), name)) : nullptr;
  }

  Owner<void*, dlclose> library_;
};

}  // namespace

std::optional<std::size_t> current_gpu() { return LoadedDriver().current_gpu(); }

void copy_across_memories(std::span<const std::byte> from, void* to) {
  if (from.empty()) return;
  if (const LoadedDriver driver; !driver.is_on_gpu(from.data()) && !driver.is_on_gpu(to)) {
    std::memcpy(to, from.data(), from.size());
    return;
  }
  check(cudaDeviceSynchronize(), "work on the GPU");
  check(cudaMemcpy(to, from.data(), from.size(), cudaMemcpyDefault), "a copy");
  check(cudaDeviceSynchronize(), "a copy");
}

}  // namespace sparsec
