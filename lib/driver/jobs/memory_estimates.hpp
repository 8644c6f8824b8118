// How much memory a job will take on each rank, told from its size and settings alone. Sizes are
// doubles, which a wild claim cannot overflow.
#pragma once

#include "driver/config/settings.hpp"
#include "driver/memory_need.hpp"

namespace sparsec {

MemoryNeed nbody_memory(const Settings& settings, double particles, int ranks);

struct SystemSize {
  double rows;
  double nonzeros;
  double vectors;
  double scalar_bytes;
};

/// How many vectors a method carries, for each right-hand side.
double carried_vectors(const Settings& settings, SystemSize size);

/// Without the factors of a direct solve, which are predicted once the matrix is there.
MemoryNeed solve_memory(const Settings& settings, SystemSize size, int ranks);

}  // namespace sparsec
