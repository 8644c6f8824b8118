# Builds with the libraries of a conda environment and the site's compiler and MPI, so that the
# program runs with no environment activated.

set(SPARSEC_CONDA_PREFIX "" CACHE PATH "A conda environment to take the libraries from")

if(SPARSEC_CONDA_PREFIX)
  list(PREPEND CMAKE_PREFIX_PATH "${SPARSEC_CONDA_PREFIX}")
  # The site's HDF5 may share its folder with older copies of the other headers.
  include_directories(SYSTEM "${SPARSEC_CONDA_PREFIX}/include")
  # conda-forge's libraries need a newer libstdc++ than most sites' compilers have, and a process
  # holds only one. So the environment's is linked, and recorded as RPATH: a RUNPATH would yield to
  # the LD_LIBRARY_PATH of the compiler's module.
  link_directories("${SPARSEC_CONDA_PREFIX}/lib")
  add_link_options(LINKER:--disable-new-dtags)
  # That path leads to the environment's libgomp too, so it is the one to link.
  find_library(OpenMP_gomp_LIBRARY gomp PATHS "${SPARSEC_CONDA_PREFIX}/lib" NO_DEFAULT_PATH)
endif()
