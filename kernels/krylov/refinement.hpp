#pragma once

#include <algorithm>

#include "kernels/krylov/progress.hpp"

namespace sparsec::kernels {

/// In exact arithmetic a step of iterative refinement would leave no residual. It claims so, and
/// the host then finds the true one.
struct RefinementClose {
  static constexpr const char* name = "refinement close";

  struct Views {
    ProgressView progress;
  };
  void run(const Cpu& /*cpu*/, Views v) const {
    for (Track& track : v.progress.tracks) track.estimate = 0;
    std::ranges::fill(v.progress.halts, Halt::reached_goal);
    ++v.progress.iteration[0];
  }
};

}  // namespace sparsec::kernels
