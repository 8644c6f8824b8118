// The ids of particles that have just been read.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/log.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

/// What a rank found in its share.
enum class StoredIds { none, unusable, whole_numbers };

/// This rank's even share, sorted by id. Unless the ids are distinct whole numbers, the particles
/// are numbered from 1 in the order given, with a note if the file had ids. All ranks call it.
std::vector<Particle> sort_or_number(const Communicator& comm, std::vector<Particle> particles,
                                     StoredIds ids, std::string_view file, Log& log);

/// A whole number from 0 up, which may be spelled like 1.2e3.
std::optional<std::uint64_t> parse_id(std::string_view field);

}  // namespace sparsec
