#pragma once

namespace sparsec {

/// Whether this MPI library, as it is set up for this run, takes pointers to a CUDA device's
/// memory.
bool mpi_is_cuda_aware();

}  // namespace sparsec
