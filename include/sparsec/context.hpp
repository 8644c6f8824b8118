// What the two solvers of the sparsec library share. The manual's page is library.md.
//
// Every call, constructors and destructors too, is made by all ranks of the communicator together,
// from one thread, and with the same options.
//
// An array may lie in the host's memory or in a GPU's. It is not used after the call returns.
//
// Bad input throws std::invalid_argument, on all ranks. Any other exception, as when memory runs
// out, may reach only some of them, so MPI_Abort is the safe answer to it.
#pragma once

#include <cstdio>
#include <string>

#define SPARSEC_API __attribute__((visibility("default")))

namespace sparsec {

/// Where a solver works, and where it reports.
struct Context {
  /// "cpu", "cuda", or "auto" for CUDA if every rank has a GPU and the problem is not tiny.
  /// The GPU is the calling thread's current one, or else the nearest, which becomes current.
  std::string device = "auto";
  /// For this rank. 0 is one for each of its cores, or fewer if OMP_NUM_THREADS says so.
  int threads = 0;
  /// Rank 0 writes its choices and notes here. Without one, nothing is printed.
  std::FILE* log = nullptr;
};

}  // namespace sparsec
