# Sets SPARSEC_HAS_CUDA, and enables CUDA for one architecture: each further one would double the
# time that nvcc takes.

set(SPARSEC_CUDA_ARCH "" CACHE STRING "CUDA architecture, such as 80; empty: this machine's GPU")
set(SPARSEC_HAS_CUDA OFF)

function(sparsec_cuda_architecture result)
  if(NOT "$ENV{SPARSEC_CUDA_ARCH}" STREQUAL "")
    set(SPARSEC_CUDA_ARCH "$ENV{SPARSEC_CUDA_ARCH}" CACHE STRING "CUDA architecture" FORCE)
  endif()
  if(SPARSEC_CUDA_ARCH)
    set(${result} "${SPARSEC_CUDA_ARCH}" PARENT_SCOPE)
    return()
  endif()
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET)
  if(capabilities MATCHES "^([0-9]+)\\.([0-9])")
    set(${result} "${CMAKE_MATCH_1}${CMAKE_MATCH_2}" PARENT_SCOPE)
  else()
    message(NOTICE "No GPU on this machine: building CUDA code for architecture 90 (H100). "
                   "Set SPARSEC_CUDA_ARCH for another, such as 80 for an A100.")
    set(${result} 90 PARENT_SCOPE)
  endif()
endfunction()

if(SPARSEC_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE nvcc_banner)
    if(nvcc_banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(SPARSEC_HAS_CUDA ON)
    else()
      message(NOTICE "${CMAKE_CUDA_COMPILER} is older than CUDA 12: building for the CPU only.")
    endif()
  else()
    message(NOTICE "nvcc was not found: building for the CPU only.")
  endif()
endif()

if(SPARSEC_HAS_CUDA)
  sparsec_cuda_architecture(CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_STANDARD 20)
  # With the static runtime, the program starts on a machine that has no driver.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # which is when CMake learnt this flag
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  find_package(CUDAToolkit REQUIRED)
endif()
