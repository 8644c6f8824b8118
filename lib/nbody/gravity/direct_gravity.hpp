#pragma once

#include <array>

#include "comm/transfers.hpp"
#include "kernels/gravity/direct.hpp"
#include "nbody/gravity/gravity.hpp"

namespace sparsec {

/// Gravity summed over all pairs.
///
/// Each rank's bodies travel half way round a ring of the ranks, the next block arriving while the
/// present one is summed. A pair is computed once, so a host sends the pull on its visitors back to
/// their owner.
class DirectGravity final : public Gravity {
 public:
  /// It will serve particles with these masses and this split over the ranks.
  DirectGravity(const Communicator& comm, Queue& queue, const Particles& particles, ForceLaw law,
                Precision precision);

  void accelerate(Particles& particles, Potentials potentials) override;

 private:
  struct Visit {
    Buffer<Body> bodies;
    Buffer<Field> fields;
  };

  int ahead(int places) const { return (comm_->rank() + places + comm_->size()) % comm_->size(); }
  Visit& visit(int hop) { return visits_[hop % 2]; }

  /// Passes `bodies` on, and starts to receive the visitors of this hop.
  void start_hop(int hop, const Buffer<Body>& bodies);
  void sum_with_visitors(int hop, Particles& particles);
  void start_return(int hop);
  void finish_return(Particles& particles);

  const Communicator* comm_;
  Queue* queue_;
  Partition partition_;
  kernels::PairSettings settings_;
  Transfers ring_;
  Transfers returns_;
  std::array<Visit, 2> visits_;
  Buffer<Field> returned_;
};

}  // namespace sparsec
