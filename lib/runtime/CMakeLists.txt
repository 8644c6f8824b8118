sparsec_layer(runtime
  SOURCES arena.cpp compact.cpp device_timers.cpp device_worker.cpp keyed_order.cpp
          memory_limit.cpp nvtx.cpp placement.cpp pool.cpp profile.cpp queue.cpp recording.cpp
          records.cpp side_thread.cpp slices.cpp storage.cpp streams.cpp topology.cpp validity.cpp
  ON sparsec_kernels
  USES sparsec_hwloc)

if(SPARSEC_HAS_CUDA)
  target_sources(sparsec_runtime PRIVATE cuda_device.cpp cuda_host_program.cpp)
  target_link_libraries(sparsec_runtime PRIVATE CUDA::cudart_static)
else()
  target_sources(sparsec_runtime PRIVATE no_cuda.cpp)
endif()

if(SPARSEC_HAS_OPENCL)
  target_sources(sparsec_runtime PRIVATE opencl/allocations.cpp opencl/api.cpp opencl/device.cpp
                                         opencl/programs.cpp opencl/stream.cpp opencl/survey.cpp)
  target_include_directories(sparsec_runtime SYSTEM PRIVATE "${OPENCL_INCLUDE_DIR}")
  target_link_libraries(sparsec_runtime PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(sparsec_runtime PRIVATE no_opencl.cpp)
endif()
