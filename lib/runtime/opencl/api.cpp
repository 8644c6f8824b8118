#include "runtime/opencl/api.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace sparsec::opencl {

void check(cl_int status, std::string_view action) {
  switch (status) {
    case CL_SUCCESS:
      return;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
      throw run_error("OpenCL ran out of memory in {}; spread the problem over more devices",
                      action);
    default:
      throw run_error("OpenCL failed in {}, with error {} of CL/cl.h", action, status);
  }
}

// Drivers leave threads behind, so their code must stay.
Library::Library() : handle_(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NODELETE), dlclose) {
  if (!handle_) throw run_error("the library libOpenCL.so.1 is not installed");
}

void* Library::find_symbol(const char* name) const {
  void* const symbol = dlsym(handle_.get(), name);
  if (symbol == nullptr) throw run_error("libOpenCL.so.1 lacks {}, which OpenCL 1.2 has", name);
  return symbol;
}

}  // namespace sparsec::opencl
