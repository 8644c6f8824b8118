#pragma once

#include <functional>

#include "comm/communicator.hpp"

namespace sparsec {

/// Starts MPI, runs the program on all ranks, ends MPI and returns the exit status.
///
/// An exception on any rank ends all of them with one message on stderr. If all ranks throw, they
/// end in good order. If only some do, the others may be waiting for them, so after a short time
/// the lowest of the failed ranks speaks and aborts the job.
int run_with_mpi(const std::function<ExitCode(const Communicator& world)>& program);

}  // namespace sparsec
