# The targets serve both libFuzzer and the unit tests, which replay the inputs through them.
add_library(sparsec_fuzz_targets STATIC
  checkpoint_target.cpp config_target.cpp hdf5_recipe.cpp matrix_targets.cpp particle_targets.cpp
  targets.cpp)
target_link_libraries(sparsec_fuzz_targets PRIVATE HDF5::HDF5)
target_compile_options(sparsec_fuzz_targets PRIVATE -O1)
sparsec_unite(sparsec_fuzz_targets)

if(NOT SPARSEC_FUZZ)
  target_link_libraries(sparsec_fuzz_targets PUBLIC sparsec_driver)
  # Never built. It gives the linter the flags for this file.
  add_library(sparsec_fuzz_main OBJECT EXCLUDE_FROM_ALL main.cpp)
  target_link_libraries(sparsec_fuzz_main PRIVATE sparsec_fuzz_targets)
  return()
endif()

if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang OR SPARSEC_TESTS)
  message(FATAL_ERROR "SPARSEC_FUZZ needs Clang and a build folder of its own; run scripts/fuzz.sh")
endif()

# The readers need few kernels and no solver, so they are built apart from their layers. That takes
# a small part of the time.
add_library(sparsec_readers STATIC)
function(add_reader_sources layer wanted unwanted)
  get_target_property(base sparsec_${layer} SOURCE_DIR)
  get_target_property(sources sparsec_${layer} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${base}")
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${base}" OUTPUT_VARIABLE name)
    if(name MATCHES "^(${wanted})" AND NOT name MATCHES "^(${unwanted})\\.cpp")
      target_sources(sparsec_readers PRIVATE "${source}")
      cmake_path(GET name PARENT_PATH folder)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${layer}_${folder})
    endif()
  endforeach()
endfunction()
foreach(layer IN ITEMS core runtime comm io)
  add_reader_sources(${layer} "." "")
endforeach()
add_reader_sources(kernels "primitives/" "")
add_reader_sources(sparse "files/|matrix_rows" "files/load_system|files/near_nullspace")
add_reader_sources(nbody "files/" "")
add_reader_sources(driver "config/|file_kind" "")
set_target_properties(sparsec_readers PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_MODE GROUP UNITY_BUILD_CODE_AFTER_INCLUDE "#undef SPARSEC_INSTANTIATE")
target_compile_definitions(sparsec_readers PRIVATE ZLIB_CONST PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(sparsec_readers
  PRIVATE -fsanitize=fuzzer-no-link -w
  PUBLIC -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all)
# Clang names some of libfmt's templates otherwise than the GCC that built that library.
target_link_libraries(sparsec_readers
  PUBLIC sparsec_settings fmt::fmt-header-only MPI::MPI_CXX OpenMP::OpenMP_CXX
  PRIVATE HDF5::HDF5 sparsec_hwloc tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})

target_link_libraries(sparsec_fuzz_targets PUBLIC sparsec_readers)
add_executable(sparsec_fuzz main.cpp)
target_link_libraries(sparsec_fuzz PRIVATE sparsec_fuzz_targets)
target_link_options(sparsec_fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
