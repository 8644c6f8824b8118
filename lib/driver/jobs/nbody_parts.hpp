// From the parts of a config to the starting particles.
#pragma once

#include <vector>

#include "driver/simulation.hpp"
#include "nbody/part.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

struct StartingSystem {
  std::vector<Particle> particles;  ///< this rank's even share, sorted by id
  std::vector<Part> parts;          ///< in the order of the config
};

/// Reads or builds each part, brings it to the run's units, and places it.
StartingSystem load_particles(const Workplace& workplace);

/// How many particles each part has. It checks the files, but builds no model.
std::vector<GlobalIndex> count_particles(const Workplace& workplace);

}  // namespace sparsec
