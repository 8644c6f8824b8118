add_executable(sparsec check.cpp convert.cpp info.cpp main.cpp run.cpp solve.cpp)
target_link_libraries(sparsec PRIVATE sparsec_driver CLI11::CLI11)
set_target_properties(sparsec PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
