target_sources(sparsec_sparse PRIVATE model.cpp stencils.cpp)
