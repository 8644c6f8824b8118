#include "driver/jobs/memory_estimates.hpp"

#include <algorithm>
#include <cmath>

#include "driver/jobs/nbody_options.hpp"
#include "driver/jobs/solve_options.hpp"

namespace sparsec {
namespace {

/// For each particle: the state, and the copies that output and checkpoints make of it.
constexpr MemoryNeed particle_bytes{400, 270, 250};
constexpr MemoryNeed hermite_bytes{400, 200, 400};

/// Cells and interaction lists, at an accuracy of 1e-3; they grow as it tightens.
constexpr MemoryNeed tree_bytes{60, 0, 35};

/// Work space, which grows with the particles until it reaches a fixed size.
MemoryNeed work_space(bool is_tree, double particles) {
  if (is_tree) return {std::min(60e6, 150 * particles), 0, std::min(180e6, 2500 * particles)};
  return {0, 0, std::min(620e6, 15000 * particles)};
}

MemoryNeed preconditioner_bytes(const Settings& settings, SystemSize size) {
  const double scalar = size.scalar_bytes;
  const MemoryNeed levels =
      scalar / 8 * (size.rows * MemoryNeed{100, 0, 50} + size.nonzeros * MemoryNeed{13, 0, 7});
  if (settings.is("solver.preconditioner", "amg")) return levels;
  if (settings.is("solver.preconditioner", "ilu0")) {
    return size.nonzeros * MemoryNeed{14 + scalar, 14 + scalar, 2 + scalar};
  }
  if (settings.is("solver.preconditioner", "point-block-jacobi")) {
    const auto sides = settings.find<std::vector<std::int64_t>>("matrix.block_size");
    const double side = sides ? static_cast<double>(sides->front()) : 1;
    return size.rows * side * scalar * MemoryNeed{1, 1, 1};
  }
  // Between Jacobi and the other two, any of which "auto" may come to.
  return (settings.is("solver.preconditioner", "auto") ? 0.6 : 0) * levels;
}

}  // namespace

MemoryNeed nbody_memory(const Settings& settings, double particles, int ranks) {
  const NbodyOptions options = nbody_options(settings);
  const GlobalIndex count = std::llround(std::clamp(particles, 1.0, 9e18));
  const bool is_tree = choose_method(options, count, count, Worker::cpu) == ForceMethod::tree;
  MemoryNeed each = particle_bytes;
  if (options.scheme == Scheme::hermite) each = each + hermite_bytes;
  if (is_tree) {
    const double growth = std::pow(1e-3 / options.accuracy, 0.4);
    each = each + (1 + growth + (options.precision == Precision::float64 ? 2 : 0)) * tree_bytes;
  }
  // A rank also holds what its neighbours send, and the shares are even by work, not by count.
  const double own = ranks == 1 ? particles : 1.35 * particles / ranks;
  return program_memory + work_space(is_tree, is_tree ? own : particles) + own * each;
}

double carried_vectors(const Settings& settings, SystemSize size) {
  if (settings.is("solver.method", "gmres")) {
    const auto restart = static_cast<double>(settings.get<std::int64_t>("solver.restart"));
    return 3 + 2 * std::min(restart, size.rows);
  }
  if (settings.is("solver.method", "auto")) return 5;
  return settings.is("solver.method", "cg") ? 4 : 7;
}

MemoryNeed solve_memory(const Settings& settings, SystemSize size, int ranks) {
  const double scalar = size.scalar_bytes;
  // The matrix as it was read, as CSR and in its final format. A time step keeps A and M beside
  // it, and a partial one has a second solver.
  const MemoryNeed entry{14 + 1.5 * scalar, 12 + scalar, 5 + 2 * scalar};
  const MemoryNeed matrices = (evolves(settings) ? 3 : 1) * size.nonzeros * entry;
  // A checkpoint copies the vectors that are in use.
  const double carried = carried_vectors(settings, size);
  const MemoryNeed vectors =
      size.rows * size.vectors * scalar * MemoryNeed{1.6 * carried + 6, 1.6 * carried + 1, carried};
  const MemoryNeed preconditioner = preconditioner_bytes(settings, size);
  if (ranks == 1) return program_memory + matrices + vectors + preconditioner;
  // A rank also holds rows of its neighbours, and most of all on the coarse levels.
  return program_memory + 1.2 / ranks * (matrices + vectors) + 2.3 / ranks * preconditioner;
}

}  // namespace sparsec
