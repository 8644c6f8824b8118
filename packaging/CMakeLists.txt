# What `cmake --install` puts where, and the packages that CPack makes of it.
include(CMakePackageConfigHelpers)

set(data "${CMAKE_INSTALL_DATADIR}/sparsec")
set(cmake_files "${CMAKE_INSTALL_LIBDIR}/cmake/sparsec")
set(sources "${PROJECT_SOURCE_DIR}")

# The libraries of a site's modules or of conda are found later as they were in the build.
set_target_properties(sparsec sparsec_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(SPARSEC_CONDA_PREFIX)
  set_property(TARGET sparsec sparsec_library PROPERTY INSTALL_RPATH "${SPARSEC_CONDA_PREFIX}/lib")
endif()
install(TARGETS sparsec sparsec_library EXPORT sparsec FILE_SET HEADERS)

install(EXPORT sparsec NAMESPACE sparsec:: FILE sparsec-targets.cmake DESTINATION "${cmake_files}")
write_basic_package_version_file(sparsec-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES sparsec-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/sparsec-config-version.cmake"
        DESTINATION "${cmake_files}")

file(RELATIVE_PATH data_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/sparsec")
configure_file(sparsec-plot.in sparsec-plot @ONLY)
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/sparsec-plot" TYPE BIN)
install(PROGRAMS "${sources}/scripts/plot.py" DESTINATION "${data}")
install(DIRECTORY "${sources}/scripts/sparsec_plot" "${sources}/configs" "${sources}/examples"
        DESTINATION "${data}" PATTERN __pycache__ EXCLUDE)

# People copy a batch script to edit it, so an installed one holds all that it needs.
file(READ "${sources}/scripts/slurm/job.sh" job)
string(REGEX REPLACE "^.*\n(# run_and_requeue CONFIG)" "\\1" job "${job}")
string(REPLACE [[${SPARSEC_HOME:-.}/build/sparsec]] sparsec job "${job}")
foreach(name IN ITEMS cpu gpu sweep)
  set(source "${sources}/scripts/slurm/${name}.sbatch")
  set_property(DIRECTORY APPEND PROPERTY
               CMAKE_CONFIGURE_DEPENDS "${source}" "${sources}/scripts/slurm/job.sh")
  file(READ "${source}" script)
  string(REGEX MATCH "# shellcheck source=[^\n]*\nsource [^\n]*\n" sourcing "${script}")
  string(REPLACE "${sourcing}" "${job}\n" script "${script}")
  string(REPLACE "scripts/slurm/" "" script "${script}")
  string(REPLACE "docs/clusters.md" "The manual's clusters.md" script "${script}")
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${name}.sbatch" "${script}")
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/${name}.sbatch" DESTINATION "${data}/slurm")
endforeach()

install(FILES sparsec.1 sparsec-plot.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
foreach(command IN ITEMS sparsec sparsec-plot)
  install(FILES completion.bash RENAME ${command}
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endforeach()
install(DIRECTORY "${sources}/docs" TYPE DOC)
install(FILES "${sources}/README.md" "${sources}/CONTRIBUTING.md" "${sources}/LICENSE" TYPE DOC)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND NOT SPARSEC_CONDA_PREFIX)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "") # git archive makes that one
set(CPACK_PACKAGE_FILE_NAME "sparsec-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_CONTACT "The sparsec authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Runs a config file on CPUs or GPUs, alone or on MPI ranks, measures its own
error, and resumes from checkpoints. With a plotting tool and a C++ library.]])
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# What dpkg-shlibdeps cannot see. Open MPI does not start without its programs, even on one rank.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "mpi-default-bin, python3, python3-h5py, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, mpi-default-dev, ocl-icd-libopencl1")
include(CPack)
