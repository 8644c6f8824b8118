add_executable(sparsec check.cpp convert.cpp info.cpp main.cpp run.cpp solve.cpp version.cpp)
add_executable(sparsec::program ALIAS sparsec)
target_link_libraries(sparsec PRIVATE sparsec_driver CLI11::CLI11)
set_target_properties(sparsec PROPERTIES
  EXPORT_NAME program
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

set(write_commit "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}"
    "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.h" -P "${PROJECT_SOURCE_DIR}/cmake/Commit.cmake")
execute_process(COMMAND ${write_commit}) # for tools that read the sources without building them
add_custom_target(sparsec_commit COMMAND ${write_commit} BYPRODUCTS commit.h VERBATIM)
add_dependencies(sparsec sparsec_commit)
set_source_files_properties(version.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}"
  COMPILE_DEFINITIONS SPARSEC_CUDA_ARCH="${CMAKE_CUDA_ARCHITECTURES}")
