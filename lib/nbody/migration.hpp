// Moves particles between ranks. All ranks call these together.
#pragma once

#include "nbody/particles.hpp"
#include "runtime/keyed_order.hpp"

namespace sparsec {

/// A particle's key is 0 if it stays, and else one more than its new rank. Returns how many left.
std::size_t migrate(const Communicator& comm, Queue& queue, Particles& particles,
                    KeyedOrder& by_owner);

/// For particles whose ids number them from 0: splits them as `split` does, in the ids' order.
void restore_order(const Communicator& comm, Queue& queue, Particles& particles,
                   const Partition& split);

}  // namespace sparsec
