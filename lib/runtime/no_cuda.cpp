// Stands in for the cuda_*.cpp files in a build without CUDA.
#include <algorithm>

#include "core/error.hpp"
#include "runtime/device.hpp"
#include "runtime/host_program.hpp"

namespace sparsec {

std::optional<std::size_t> current_gpu() { return std::nullopt; }

void copy_across_memories(std::span<const std::byte> from, void* to) {
  std::ranges::copy(from, static_cast<std::byte*>(to));
}

GpuSurvey survey_gpus() { return {{}, "this sparsec was built without CUDA"}; }

std::shared_ptr<Device> open_gpu(std::size_t /*index*/) {
  throw run_error("{}", survey_gpus().problem);
}

}  // namespace sparsec
