#pragma once

#include <span>

#include "io/files.hpp"
#include "nbody/files/particle_ids.hpp"

namespace sparsec {

/// Gives evenly split particles their ids from a Tipsy array: a count and then that many integers,
/// as text or in binary. All ranks call it.
StoredIds read_tipsy_ids(const Communicator& comm, const Path& path, std::span<Particle> particles);

}  // namespace sparsec
