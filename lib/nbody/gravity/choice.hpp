// Where and how forces are summed: what a user can ask for, and what "auto" picks.
#pragma once

#include "core/names.hpp"
#include "core/scalar.hpp"
#include "core/sizes.hpp"
#include "kernels/gravity/body.hpp"
#include "runtime/device.hpp"

namespace sparsec {

/// Checkpoints hold these numbers.
enum class ForceMethod { direct = 0, tree = 1 };

constexpr Names<ForceMethod, 2> force_method_names{{"direct", "tree"}};
constexpr Names<SofteningKernel, 3> softening_kernel_names{{"plummer", "spline", "additive"}};
constexpr Names<Precision, 2> precision_names{{"single", "double"}};

/// Below this many particles, a step on the CPU takes less than its launches on a GPU.
constexpr GlobalIndex tiny_particle_count = 1024;

/// `sources` of the particles have mass.
ForceMethod faster_method(SofteningKernel kernel, double accuracy, GlobalIndex count,
                          GlobalIndex sources, Worker worker);

}  // namespace sparsec
