// Where and how forces are summed, if the user leaves that open.
#pragma once

#include "core/sizes.hpp"
#include "kernels/gravity/body.hpp"
#include "runtime/device.hpp"

namespace sparsec {

/// Checkpoints hold these numbers.
enum class ForceMethod { direct = 0, tree = 1 };

/// Below this many particles, a step on the CPU takes less than its launches on a GPU.
constexpr GlobalIndex tiny_particle_count = 1024;

/// `sources` of the particles have mass.
ForceMethod faster_method(SofteningKernel kernel, double accuracy, GlobalIndex count,
                          GlobalIndex sources, Worker worker);

}  // namespace sparsec
