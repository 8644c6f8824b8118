#pragma once

#include "comm/communicator.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// Replaces each element with its sum over the ranks. On one rank this does nothing, so the values
/// stay on the device and the call may stand in a recording.
template <class T>
void sum_over_ranks(const Communicator& comm, Queue& queue, Buffer<T>& values) {
  if (comm.size() > 1) comm.reduce_each(queue.on_host(read_write(values)));
}

}  // namespace sparsec
