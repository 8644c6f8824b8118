#pragma once

#include <functional>
#include <future>

namespace sparsec {

/// Starts work on a thread of its own, which may run on any of this rank's cores. Only the main
/// thread calls this, and the work must call neither MPI, HDF5 nor the queue. The future waits for
/// the work when it is destroyed.
std::future<void> run_beside(std::function<void()> work);

}  // namespace sparsec
