sparsec_layer(kernels
  SOURCES
    amg/blend_cpu.cpp
    amg/galerkin_cpu.cpp
    amg/transpose_cpu.cpp
    gravity/direct_cpu.cpp
    gravity/probe_cpu.cpp
    gravity/tile_pair_cpu.cpp
    hermite/tugs_cpu.cpp
    preconditioners/substitute_cpu.cpp
    primitives/layout_cpu.cpp
    primitives/scan_cpu.cpp
    primitives/sort_cpu.cpp
    simd_name.cpp
    sparse/bcsr_cpu.cpp
    sparse/csr_cpu.cpp
    sparse/row_grouping.cpp
    sparse/slices_cpu.cpp
    structure/histogram_cpu.cpp
    tree/far_field_cpu.cpp
    tree/near_field_cpu.cpp
    tree/traverse_cpu.cpp
  ON sparsec_core OpenMP::OpenMP_CXX
  USES hwy::hwy)

# AVX-512, AVX2, NEON and a baseline are enough; each further target lengthens the build.
target_compile_definitions(sparsec_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|(HWY_AVX3-1)|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)>")

sparsec_portable_sources(sparsec_kernels
  amg/aggregates.cpp
  amg/dense.cpp
  amg/members.cpp
  amg/prolongator.cpp
  amg/scaling.cpp
  amg/spectrum.cpp
  amg/strength.cpp
  gravity/regroup.cpp
  gravity/sample.cpp
  hermite/correct.cpp
  hermite/transfer.cpp
  krylov/bicgstab.cpp
  krylov/cg.cpp
  krylov/gmres.cpp
  krylov/minres.cpp
  particles/external.cpp
  particles/given.cpp
  particles/motion.cpp
  particles/substeps.cpp
  particles/tracers.cpp
  preconditioners/block_diagonal.cpp
  primitives/elements.cpp
  sparse/panels.cpp
  sparse/parts.cpp
  sparse/to_bcsr.cpp
  sparse/to_dia.cpp
  sparse/to_sell.cpp
  structure/centre.cpp
  structure/energies.cpp
  tree/build.cpp
  tree/domain.cpp
  tree/exports.cpp
  tree/keys.cpp
  tree/review.cpp
  tree/shifts.cpp
  vector/algebra.cpp
  vector/rows.cpp
  vector/stepping.cpp)

if(SPARSEC_HAS_CUDA)
  target_sources(sparsec_kernels PRIVATE
    amg/blend.cu
    amg/galerkin.cu
    amg/transpose.cu
    gravity/direct.cu
    gravity/probe.cu
    hermite/tugs.cu
    preconditioners/substitute.cu
    primitives/cub.cu
    primitives/layout.cu
    sparse/bcsr.cu
    sparse/csr.cu
    sparse/slices.cu
    structure/histogram.cu
    tree/far_field.cu
    tree/near_field.cu
    tree/traverse.cu)
endif()

if(SPARSEC_HAS_OPENCL)
  add_subdirectory(opencl)
endif()

# The pair arithmetic spells out each fused multiply-add. If the compilers added their own, they
# could round the accelerations differently with and without the potential, or by a particle's place.
set_source_files_properties(gravity/tile_pair_cpu.cpp hermite/tugs_cpu.cpp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(gravity/direct.cu hermite/tugs.cu PROPERTIES COMPILE_OPTIONS -fmad=false)

# Otherwise GCC will not vectorise a loop that chooses between floating-point results.
set_source_files_properties(tree/traverse_cpu.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

if(SPARSEC_SANITIZE)
  # Watching the scope of each SIMD value would keep all of them out of registers.
  target_compile_options(sparsec_kernels PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-address-use-after-scope>)
  # Instrumenting thousands of unrolled terms takes many minutes. Their views still check bounds.
  set_source_files_properties(tree/far_field_cpu.cpp tree/shifts.cpp
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()

# Vectorised, the loops over a row's few neighbours spend longer getting started than running.
set_source_files_properties(amg/aggregates.cpp amg/prolongator.cpp PROPERTIES COMPILE_OPTIONS -O2)
