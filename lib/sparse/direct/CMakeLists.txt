target_sources(sparsec_sparse PRIVATE
  eigen_lu.cpp elimination.cpp equilibration.cpp sparse_lu.cpp whole_lu.cpp)
target_link_libraries(sparsec_sparse PRIVATE Eigen3::Eigen)
