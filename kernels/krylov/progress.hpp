// How far a solver has come, kept on the device.
//
// Each right-hand side has a recurrence of its own, and they go in step. The kernels of an
// iteration only read the scalars that the last one left. A closing kernel of one thread then moves
// them on.
#pragma once

#include <cstdint>

#include "kernels/vector/views.hpp"

namespace sparsec::kernels {

/// One right-hand side's residual, as its recurrence estimates it, in the method's own norm.
struct Track {
  double estimate;
  double goal;  ///< the recurrence halts there
  double unit;  ///< turns an estimate into a relative residual
};

/// What one iteration did for one right-hand side.
struct Standing {
  double estimate;
  Halt halt = Halt::running;
};

struct ProgressView {
  Out<Halt> halts;
  Out<Track> tracks;
  Out<std::int64_t> iteration;
  Out<double> history;  ///< the worst residual of iteration k is at k modulo its length

  SPARSEC_PORTABLE void follow(std::size_t k, Standing standing) const {
    if (standing.halt != Halt::running && standing.halt != Halt::end_of_cycle) {
      halts[k] = standing.halt;
    } else if (!is_finite(standing.estimate)) {
      halts[k] = Halt::not_finite;
    } else {
      tracks[k].estimate = standing.estimate;
      const bool is_there = standing.halt == Halt::running && standing.estimate <= tracks[k].goal;
      halts[k] = is_there ? Halt::reached_goal : standing.halt;
    }
  }
};

/// M^-1 r, for a diagonal M. An empty inverse stands for the identity.
template <class T>
SPARSEC_PORTABLE T precondition(In<T> inverse_diagonal, std::size_t row, T r) {
  return inverse_diagonal.empty() ? r : inverse_diagonal[row] * r;
}

}  // namespace sparsec::kernels
