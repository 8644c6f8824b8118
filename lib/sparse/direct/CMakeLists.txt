target_sources(sparsec_sparse PRIVATE
  eigen_lu.cpp elimination.cpp equilibration.cpp sparse_lu.cpp whole_lu.cpp)
target_link_libraries(sparsec_sparse PRIVATE Eigen3::Eigen)

# Instrumenting Eigen would take longer than all the rest of this layer.
if(SPARSEC_SANITIZE)
  set_source_files_properties(eigen_lu.cpp TARGET_DIRECTORY sparsec_sparse
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
