#pragma once

#include <algorithm>

#include "kernels/krylov/progress.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

/// A loop body for one thread. It ends an iteration with the standing close(k) on each right-hand
/// side that is running.
template <class Close>
struct CloseIteration {
  ProgressView progress;
  Close close;

  SPARSEC_IN_LOOP void operator()(std::size_t /*thread*/) const {
    const auto& [halts, tracks, iteration, history] = progress;
    if (halts.back() != Halt::running) return;
    bool any_running = false;
    double worst = 0;
    for (std::size_t k = 0; k < tracks.size(); ++k) {
      if (halts[k] == Halt::running) progress.follow(k, close(k));
      any_running = any_running || halts[k] == Halt::running;
      worst = std::max(worst, tracks[k].unit * tracks[k].estimate);
    }
    if (!any_running) halts.back() = Halt::reached_goal;
    history[++iteration[0] % history.size()] = worst;
  }
};

template <class Close>
void close_iteration(const Backend& backend, const ProgressView& progress, const Close& close) {
  for_each(backend, 1, CloseIteration<Close>{progress, close});
}

}  // namespace sparsec::kernels
