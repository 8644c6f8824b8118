# Sets SPARSEC_HAS_OPENCL. The build needs only the headers: the library is loaded at run time.

set(SPARSEC_HAS_OPENCL OFF)
if(SPARSEC_OPENCL)
  find_path(OPENCL_INCLUDE_DIR CL/cl.h HINTS ENV ROCM_PATH ENV CUDA_HOME PATH_SUFFIXES include)
  if(OPENCL_INCLUDE_DIR)
    set(SPARSEC_HAS_OPENCL ON)
  else()
    message(NOTICE "CL/cl.h was not found: building without OpenCL.")
  endif()
endif()

# Puts the text of these files into the target, as `embedded_file` of kernels/opencl/program.hpp.
function(sparsec_embed_opencl target)
  set(cases "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
    file(READ ${name} text)
    string(APPEND cases "  if (name == \"${name}\") return R\"opencl(${text})opencl\";\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "kernels/opencl/program.hpp"

std::string_view sparsec::kernels::opencl::embedded_file(std::string_view name) {
@cases@  return {};
}
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
