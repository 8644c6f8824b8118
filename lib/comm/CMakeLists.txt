sparsec_layer(comm
  SOURCES communicator.cpp courier.cpp cuda_aware.cpp halo_exchange.cpp resources.cpp
          session.cpp transfers.cpp
  ON sparsec_runtime MPI::MPI_CXX
  USES ${CMAKE_DL_LIBS})

# Apart from the others, so that the shared library does not link what starts and ends MPI.
set_source_files_properties(session.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
