sparsec_layer(comm
  SOURCES communicator.cpp halo_exchange.cpp resources.cpp session.cpp transfers.cpp
  ON sparsec_runtime MPI::MPI_CXX)
