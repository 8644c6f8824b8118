sparsec_layer(sparse
  SOURCES
    formats/csr_matrix.cpp
    krylov/cg.cpp
    krylov/condition.cpp
    krylov/referee.cpp
    matrix_facts.cpp
    matrix_rows.cpp
    preconditioners/jacobi.cpp
  ON sparsec_io)

add_subdirectory(files)
add_subdirectory(models)
