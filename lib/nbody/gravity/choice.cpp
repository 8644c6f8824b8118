#include "nbody/gravity/choice.hpp"

#include <algorithm>
#include <cmath>

namespace sparsec {

ForceMethod faster_method(SofteningKernel kernel, double accuracy, GlobalIndex count,
                          GlobalIndex sources, Worker worker) {
  if (kernel == SofteningKernel::additive) return ForceMethod::direct;
  // Direct summation is exact, so the tree has to be clearly faster. On a GPU, a small tree's time
  // is mostly that of its launches, whatever the accuracy. With OpenCL, the CPU's tree competes
  // with the GPU's direct sum.
  const double dearer = std::pow(1e-3 / std::min(accuracy, 1e-3), 0.45);
  const double cpu_tree = (worker == Worker::opencl ? 150000 : 10000) * dearer;
  const double break_even = worker == Worker::cuda ? 50000 * std::sqrt(dearer) : cpu_tree;
  // A pair of sources serves both, and two tracers are no pair.
  const double tracer_share = 1 - static_cast<double>(sources) / static_cast<double>(count);
  return static_cast<double>(sources) * (1 + tracer_share) > break_even ? ForceMethod::tree
                                                                        : ForceMethod::direct;
}

}  // namespace sparsec
