# Defines sparsec::sparsec, the library, and sparsec::program.
include(CMakeFindDependencyMacro)
find_dependency(MPI 3 COMPONENTS CXX)
include("${CMAKE_CURRENT_LIST_DIR}/sparsec-targets.cmake")
