// OpenCL's functions. They are looked up at run time, so the program starts without the library.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace sparsec::opencl {

/// Throws unless the status is success.
void check(cl_int status, std::string_view action);

class Library {
 public:
  /// Throws if it is not installed.
  Library();

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(find_symbol(name));
  }

 private:
  void* find_symbol(const char* name) const;

  std::unique_ptr<void, int (*)(void*)> handle_;
};

struct Api {
  Library library;

#define SPARSEC_BIND(name) decltype(::name)* name = library.find<decltype(::name)>(#name)
  SPARSEC_BIND(clBuildProgram);
  SPARSEC_BIND(clCreateBuffer);
  SPARSEC_BIND(clCreateCommandQueue);
  SPARSEC_BIND(clCreateContext);
  SPARSEC_BIND(clCreateKernel);
  SPARSEC_BIND(clCreateProgramWithSource);
  SPARSEC_BIND(clEnqueueBarrierWithWaitList);
  SPARSEC_BIND(clEnqueueCopyBuffer);
  SPARSEC_BIND(clEnqueueFillBuffer);
  SPARSEC_BIND(clEnqueueMapBuffer);
  SPARSEC_BIND(clEnqueueMarkerWithWaitList);
  SPARSEC_BIND(clEnqueueMigrateMemObjects);
  SPARSEC_BIND(clEnqueueNDRangeKernel);
  SPARSEC_BIND(clEnqueueReadBuffer);
  SPARSEC_BIND(clEnqueueUnmapMemObject);
  SPARSEC_BIND(clEnqueueWriteBuffer);
  SPARSEC_BIND(clFinish);
  SPARSEC_BIND(clFlush);
  SPARSEC_BIND(clGetDeviceIDs);
  SPARSEC_BIND(clGetDeviceInfo);
  SPARSEC_BIND(clGetEventProfilingInfo);
  SPARSEC_BIND(clGetPlatformIDs);
  SPARSEC_BIND(clGetProgramBuildInfo);
  SPARSEC_BIND(clReleaseCommandQueue);
  SPARSEC_BIND(clReleaseContext);
  SPARSEC_BIND(clReleaseEvent);
  SPARSEC_BIND(clReleaseKernel);
  SPARSEC_BIND(clReleaseMemObject);
  SPARSEC_BIND(clReleaseProgram);
  SPARSEC_BIND(clSetKernelArg);
  SPARSEC_BIND(clWaitForEvents);
#undef SPARSEC_BIND
};

template <class Handle>
struct Releaser {
  cl_int (*release)(Handle);

  void operator()(Handle handle) const { release(handle); }
};

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle>>;

/// Calls one of the clCreate functions, whose last argument is the status.
template <class Handle, class Create, class... Arguments>
Owner<Handle> create(std::string_view action, cl_int (*release)(Handle), Create* function,
                     Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owner<Handle> owner(function(arguments..., &status), {release});
  check(status, action);
  return owner;
}

/// Calls one of the clGet...Info functions for a text. It is empty if there is none.
template <class Get, class... Arguments>
std::string text_from(Get* get, Arguments... arguments) {
  std::size_t bytes = 0;
  if (get(arguments..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::string text(bytes, '\0');
  get(arguments..., bytes, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace sparsec::opencl
