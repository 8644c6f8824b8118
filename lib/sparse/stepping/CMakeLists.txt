target_sources(sparsec_sparse PRIVATE dynamics.cpp stepper.cpp)
