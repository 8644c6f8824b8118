// How far a solver has come, after kernels/krylov/progress.hpp and close.hpp.
#include "views.cl"

typedef struct {
  double estimate;
  double goal;
  double unit;
} Track;

typedef struct {
  global Halt* halts;
  global Track* tracks;
  ulong count;
  global long* iteration;
  global double* history;
  ulong history_length;
} Progress;

typedef struct {
  double estimate;
  Halt halt;
} Standing;

INLINE bool is_open(Progress progress, size_t k) {
  return progress.halts[progress.count] == running && progress.halts[k] == running;
}

INLINE void follow(Progress progress, size_t k, Standing standing) {
  if (standing.halt != running && standing.halt != end_of_cycle) {
    progress.halts[k] = standing.halt;
  } else if (!isfinite(standing.estimate)) {
    progress.halts[k] = not_finite;
  } else {
    progress.tracks[k].estimate = standing.estimate;
    const bool is_there = standing.halt == running && standing.estimate <= progress.tracks[k].goal;
    progress.halts[k] = is_there ? reached_goal : standing.halt;
  }
}

/// Called once every open right-hand side has been followed.
INLINE void end_iteration(Progress progress) {
  if (progress.halts[progress.count] != running) return;
  bool any_running = false;
  double worst = 0;
  for (size_t k = 0; k < progress.count; ++k) {
    any_running = any_running || progress.halts[k] == running;
    worst = fmax(worst, progress.tracks[k].unit * progress.tracks[k].estimate);
  }
  if (!any_running) progress.halts[progress.count] = reached_goal;
  progress.history[++progress.iteration[0] % progress.history_length] = worst;
}

INLINE T precondition(global const T* inverse_diagonal, size_t row, T r) {
  return inverse_diagonal ? times(inverse_diagonal[row], r) : r;
}
