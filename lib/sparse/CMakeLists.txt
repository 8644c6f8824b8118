sparsec_layer(sparse
  SOURCES
    files/market_header.cpp
    files/market_reader.cpp
    files/vector_writer.cpp
    formats/csr_matrix.cpp
    krylov/cg.cpp
    krylov/condition.cpp
    krylov/referee.cpp
    linear_system.cpp
    matrix_facts.cpp
    matrix_rows.cpp
    models/poisson.cpp
    preconditioners/jacobi.cpp
  ON sparsec_io)
