# The shared library holds the layers that it uses, and exports only what include/ declares.
add_library(sparsec_library SHARED for_caller.cpp gravity_solver.cpp linear_solver.cpp workshop.cpp)
add_library(sparsec::sparsec ALIAS sparsec_library)
target_sources(sparsec_library PUBLIC FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}/include" FILES
  "${PROJECT_SOURCE_DIR}/include/sparsec/context.hpp"
  "${PROJECT_SOURCE_DIR}/include/sparsec/gravity_solver.hpp"
  "${PROJECT_SOURCE_DIR}/include/sparsec/linear_solver.hpp")
target_compile_features(sparsec_library PUBLIC cxx_std_20)
target_link_libraries(sparsec_library PUBLIC MPI::MPI_CXX PRIVATE sparsec_sparse sparsec_nbody)
target_link_options(sparsec_library PRIVATE
  -Xlinker "--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# An option that is added changes the size of its struct, so each minor version has its own name.
set_target_properties(sparsec_library PROPERTIES
  OUTPUT_NAME sparsec
  EXPORT_NAME sparsec
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
sparsec_unite(sparsec_library)
