#include "runtime/opencl/programs.hpp"

#include "core/error.hpp"
#include "kernels/opencl/program.hpp"

namespace sparsec::opencl {

cl_kernel Programs::prepare(const Function& function, const Arguments& arguments) {
  const Api& api = context_->api;
  Owner<cl_kernel>& kernel = kernels_[function];
  if (!kernel) {
    kernel = create(function.name, api.clReleaseKernel, api.clCreateKernel,
                    compile(function, arguments).get(), kernel_name(function).c_str());
  }

  cl_uint index = 0;
  const auto set = [&](std::size_t bytes, const void* value) {
    check(api.clSetKernelArg(kernel.get(), index++, bytes, value), function.name);
  };
  for (const auto& argument : arguments.list()) {
    using enum kernels::opencl::Argument::Kind;
    if (argument.kind == number) {
      set(argument.bytes, argument.value.data());
    } else if (argument.kind == local) {
      set(argument.bytes, nullptr);
    } else if (argument.kind == array) {
      const Allocations::Place place = allocations_->place_of(argument.address);
      set(sizeof(cl_mem), static_cast<const void*>(&place.memory));
      set(sizeof(place.offset), &place.offset);
    }
  }
  return kernel.get();
}

Owner<cl_program> Programs::compile(const Function& function, const Arguments& arguments) const {
  const auto& [api, device, handle] = *context_;
  const std::string text = program_text(function, arguments, device.traits);
  const char* start = text.c_str();
  // PoCL can fail when another rank puts the same program into their cache at that moment.
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    auto program = create(function.name, api.clReleaseProgram, api.clCreateProgramWithSource,
                          handle.get(), 1, &start, nullptr);
    // Some drivers would print their warnings among the run's own output.
    const cl_int status =
        api.clBuildProgram(program.get(), 1, &device.id, "-cl-std=CL1.2 -w", nullptr, nullptr);
    if (status != CL_BUILD_PROGRAM_FAILURE) {
      check(status, function.name);
      return program;
    }
    if (tries == most_tries) {
      throw run_error(
          "the OpenCL driver of {} could not compile {}:\n{}", device.gpu.name, function.name,
          text_from(api.clGetProgramBuildInfo, program.get(), device.id, CL_PROGRAM_BUILD_LOG));
    }
  }
}

}  // namespace sparsec::opencl
