sparsec_layer(sparse
  SOURCES
    formats/choice.cpp
    index_arrays.cpp
    krylov/condition.cpp
    krylov/method.cpp
    matrix.cpp
    matrix_facts.cpp
    matrix_rows.cpp
    preconditioners/incomplete_factors.cpp
    preconditioners/incomplete_lu.cpp
    preconditioners/point_block_jacobi.cpp
    preconditioners/preconditioner.cpp
    scaling.cpp
    solver/attempt.cpp
    solver/failure.cpp
    solver/options.cpp
    solver/host_residuals.cpp
    solver/referee.cpp
    solver/solver.cpp
    solver/strategy.cpp
  ON sparsec_io)

add_subdirectory(direct)
add_subdirectory(files)
add_subdirectory(models)
add_subdirectory(partition)
add_subdirectory(stepping)
