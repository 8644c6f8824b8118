find_package(GTest REQUIRED)

add_executable(sparsec_tests
  support/main.cpp
  comm/collectives_test.cpp
  comm/halo_exchange_test.cpp
  kernels/direct_test.cpp
  kernels/primitives_test.cpp
  nbody/direct_gravity_test.cpp
  runtime/queue_test.cpp
  sparse/cg_test.cpp
  sparse/csr_matrix_test.cpp)
target_link_libraries(sparsec_tests PRIVATE sparsec_sparse sparsec_nbody GTest::gmock hwy::hwy)

add_subdirectory(bench)
