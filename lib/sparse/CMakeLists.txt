sparsec_layer(sparse
  SOURCES
    formats/choice.cpp
    krylov/condition.cpp
    matrix.cpp
    matrix_facts.cpp
    matrix_rows.cpp
  ON sparsec_io)

add_subdirectory(files)
add_subdirectory(models)
