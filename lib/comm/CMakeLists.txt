sparsec_layer(comm
  SOURCES communicator.cpp courier.cpp cuda_aware.cpp halo_exchange.cpp resources.cpp
          session.cpp transfers.cpp
  ON sparsec_runtime MPI::MPI_CXX
  USES ${CMAKE_DL_LIBS})
