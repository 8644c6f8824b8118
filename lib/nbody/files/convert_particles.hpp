#pragma once

#include "core/log.hpp"
#include "io/conversion.hpp"

namespace sparsec {

/// Whether the conversion asks for a format that particles are written in.
bool names_particle_format(const FileConversion& conversion);

/// Writes a particle file in another format, with its numbers as they are, and says what is lost.
void convert_particles(const Communicator& comm, const FileConversion& conversion, Log& log);

}  // namespace sparsec
