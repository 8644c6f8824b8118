find_package(GTest REQUIRED)

file(GLOB unit_files CONFIGURE_DEPENDS */*_test.cpp)
add_executable(sparsec_tests support/main.cpp ${unit_files})
target_link_libraries(sparsec_tests PRIVATE
  sparsec::sparsec sparsec_driver sparsec_fuzz_targets GTest::gmock hwy::hwy)
sparsec_unite(sparsec_tests)
# The tests' own code takes far longer to optimise than to run.
target_compile_options(sparsec_tests PRIVATE -O1)

set_source_files_properties(fuzz/replay_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SPARSEC_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
set_source_files_properties(driver/manual_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SPARSEC_MANUAL="${PROJECT_SOURCE_DIR}/docs")

# The exception is the oracle for gravity, which sums a billion pairs.
add_library(sparsec_oracle OBJECT support/typed_particles.cpp)
target_link_libraries(sparsec_oracle PRIVATE sparsec_nbody GTest::gmock)
set_source_files_properties(support/typed_particles.cpp
                            PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
target_link_libraries(sparsec_tests PRIVATE sparsec_oracle)

add_executable(sparsec_failing_ranks comm/failing_ranks.cpp)
target_link_libraries(sparsec_failing_ranks PRIVATE sparsec_comm)

if(SPARSEC_HAS_OPENCL)
  add_library(sparsec_feeble_opencl MODULE support/feeble_opencl_driver.cpp)
  target_include_directories(sparsec_feeble_opencl SYSTEM PRIVATE "${OPENCL_INCLUDE_DIR}")
  set_target_properties(sparsec_feeble_opencl PROPERTIES CXX_VISIBILITY_PRESET default)
endif()

# A test builds the examples against the installation. This only gives the linter their flags.
add_library(sparsec_examples OBJECT EXCLUDE_FROM_ALL ../examples/heat.cpp ../examples/orbits.cpp)
target_link_libraries(sparsec_examples PRIVATE sparsec::sparsec)

# These suites never communicate, so one rank is enough for them.
set(lone_suites "Convergence*:Curve.*:Gzip.*:Tuning.*:DirectSum*:HermiteSums*:Levels.*:ExternalFields.*:PlainGravity.*:Primitives.*:*Queue*")
set(tree_suites "Multipoles*:TreeForces*")
set(on_one_rank "*")
set(unit_ranks 2 3 4 5)
set(tree_ranks 2 3 8)
if(SPARSEC_SANITIZE) # where each takes many times as long
  set(on_one_rank "-${tree_suites}")
  string(APPEND lone_suites ":FuzzTarget.*")
  set(unit_ranks 2 5)
  set(tree_ranks 3)
endif()
add_test(NAME unit COMMAND sparsec_tests --gtest_brief=1 "--gtest_filter=${on_one_rank}")
foreach(ranks IN LISTS unit_ranks)
  # Several ranks that compile for one OpenCL device are slow, so they do it in one of the runs.
  set(left_out "${lone_suites}:${tree_suites}")
  if(NOT ranks EQUAL 3)
    string(APPEND left_out ":*/opencl")
  endif()
  add_test(NAME unit_on_${ranks}_ranks
    COMMAND "${MPIEXEC_EXECUTABLE}" -n ${ranks} --bind-to none
            $<TARGET_FILE:sparsec_tests> --gtest_brief=1 "--gtest_filter=-${left_out}")
endforeach()
foreach(ranks IN LISTS tree_ranks)
  add_test(NAME tree_on_${ranks}_ranks
    COMMAND "${MPIEXEC_EXECUTABLE}" -n ${ranks} --bind-to none
            $<TARGET_FILE:sparsec_tests> --gtest_brief=1
            "--gtest_filter=${tree_suites}-*/opencl")
endforeach()

# The first python3 on the path may be one that lacks the system's modules.
function(has_test_modules result python)
  execute_process(COMMAND "${python}" -c "import h5py, matplotlib, pytest, scipy"
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SPARSEC_PYTHON python3 HINTS /usr/bin VALIDATOR has_test_modules REQUIRED)

file(GLOB e2e_files CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file IN LISTS e2e_files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "e2e_\\1" name "${file}")
  set(selection "")
  if(SPARSEC_SANITIZE AND NOT name STREQUAL e2e_opencl)
    set(selection -k "not opencl")
  endif()
  add_test(NAME ${name} COMMAND "${SPARSEC_PYTHON}" -B -m pytest -q ${selection} "${file}")
endforeach()

set(environment
  "SPARSEC_BUILD=${PROJECT_BINARY_DIR}"
  "SPARSEC_CMAKE=${CMAKE_COMMAND}"
  "SPARSEC_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
  "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  HWLOC_COMPONENTS=-opencl
  # Tests run side by side, so one that waits must give up its core.
  OMPI_MCA_mpi_yield_when_idle=1
  OMP_WAIT_POLICY=passive
  # Open MPI leaks, from plug-ins that are unloaded before a suppression could name them.
  ASAN_OPTIONS=detect_leaks=0)
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
# It counts copies per step, and a busy machine cuts a run into more batches.
set_tests_properties(e2e_profile PROPERTIES RUN_SERIAL ON)

if(NOT SPARSEC_SANITIZE)
  add_subdirectory(bench)
endif()
