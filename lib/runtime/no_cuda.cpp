// Stands in for cuda_device.cpp in a build without CUDA.
#include "core/error.hpp"
#include "runtime/device.hpp"

namespace sparsec {

GpuSurvey survey_gpus() { return {{}, "this sparsec was built without CUDA"}; }

std::shared_ptr<Device> open_gpu(std::size_t /*index*/) {
  throw run_error("{}", survey_gpus().problem);
}

}  // namespace sparsec
