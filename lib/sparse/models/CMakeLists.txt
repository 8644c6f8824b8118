target_sources(sparsec_sparse PRIVATE model.cpp rigid_modes.cpp stencils.cpp)
