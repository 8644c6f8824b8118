// Stands in for the folder opencl/ in a build without OpenCL.
#include "core/error.hpp"
#include "runtime/opencl.hpp"

namespace sparsec {

GpuSurvey survey_opencl(std::string_view /*wanted*/) {
  return {{}, "this sparsec was built without OpenCL"};
}

std::shared_ptr<Device> open_opencl(std::size_t /*index*/, std::string_view wanted) {
  throw run_error("{}", survey_opencl(wanted).problem);
}

}  // namespace sparsec
