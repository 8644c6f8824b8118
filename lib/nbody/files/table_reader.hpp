#pragma once

#include <span>
#include <vector>

#include "core/log.hpp"
#include "io/files.hpp"
#include "nbody/files/table_columns.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

/// This rank's even share of a text table of particles, sorted by id. Unless the table's ids are
/// distinct whole numbers, the particles are numbered from 1 in file order. Without a type column
/// they have the default type.
std::vector<Particle> read_particle_table(const Communicator& comm, const Path& path,
                                          std::span<const Column> columns, Log& log,
                                          std::uint8_t default_type = 1);

}  // namespace sparsec
