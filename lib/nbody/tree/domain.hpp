#pragma once

#include <vector>

#include "kernels/tree/domain.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

/// Which stretch of the curve each rank owns.
class Domain {
 public:
  /// Moves the particles to their owners, first cutting the curve anew if the grid has changed or
  /// the work has grown uneven. Returns the bytes sent.
  std::size_t settle(const Communicator& comm, Queue& queue, Particles& particles,
                     const kernels::Grid& grid);

  /// Reports the busiest rank's work over the mean.
  void note_imbalance(double imbalance);

  /// The cuts are of no use on another number of ranks, and are then made anew.
  void fields(Archive& archive);

 private:
  void cut(const Communicator& comm, Queue& queue, const Particles& particles);

  kernels::Grid grid_{};
  std::vector<kernels::DeepKey> cuts_;
  bool balanced_ = false;
};

}  // namespace sparsec
