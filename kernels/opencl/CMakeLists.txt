# A library of its own, so that its sources compile as one file.
add_library(sparsec_opencl_kernels STATIC
  direct.cpp elements.cpp krylov.cpp loops.cpp motion.cpp products.cpp program.cpp vector.cpp)
target_link_libraries(sparsec_opencl_kernels PUBLIC sparsec_core)
target_link_libraries(sparsec_kernels PUBLIC sparsec_opencl_kernels)
sparsec_unite(sparsec_opencl_kernels)

sparsec_embed_opencl(sparsec_opencl_kernels
  arnoldi.cl bicgstab.cl body.cl cg.cl csr.cl direct.cl frame.cl gmres.cl laws.cl layout.cl loops.cl
  minres.cl motion.cl product.cl progress.cl scalar.cl slices.cl slots.cl vector.cl views.cl)
