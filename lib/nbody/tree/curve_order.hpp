#pragma once

#include "kernels/tree/cells.hpp"
#include "kernels/tree/curve.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

/// Where cells begin among particles that are sorted along the curve.
struct Walls {
  Buffer<std::uint8_t> heights;  ///< for each particle, the planes in which a cell starts at it
  int planes;
  int depth;  ///< how many halvings of the grid it took to tell the particles apart
};

/// The planes of a tree of this many particles.
int plane_count(std::size_t particles, LocalIndex leaf_size);

/// Sorts a rank's particles by class of softening, then along the curve. There must be some.
Walls sort_along_curve(Queue& queue, Particles& particles, const kernels::Grid& grid,
                       const kernels::SofteningClasses& classes, LocalIndex leaf_size);

}  // namespace sparsec
