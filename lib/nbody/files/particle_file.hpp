// Particle files of any format, which is told by the content. All ranks make each call.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/log.hpp"
#include "io/files.hpp"
#include "nbody/files/table_columns.hpp"
#include "nbody/particles.hpp"
#include "nbody/units.hpp"

namespace sparsec {

using TypeCounts = std::array<GlobalIndex, particle_types>;

/// What a file stores about its box and its universe. Zero stands for what it does not.
struct Cosmology {
  bool comoving = false;  ///< by a stored flag
  bool periodic = false;  ///< likewise
  double box_size = 0;
  double redshift = 0;
  double matter_density = 0;
  double vacuum_density = 0;
  double hubble_parameter = 0;
};

/// What the headers of a particle file say.
struct ParticleFileFacts {
  std::string format;
  bool is_gadget = false;  ///< HDF5 or binary, for which G = 1 is no safe guess
  std::optional<double> time;
  std::optional<Units> units;
  std::optional<double> gravitational_constant;
  /// Why it is no isolated system, as a clause such as "it is flagged as periodic".
  std::optional<std::string> cosmological;
  Cosmology cosmology;
  std::optional<TypeCounts> counts;  ///< over all pieces; a table has no header that tells them
  std::vector<Path> pieces;          ///< all files of the snapshot, in order
  std::array<double, particle_types> softenings{};  ///< 0 where the file gives a type no single one
  std::vector<std::string> other_fields;            ///< that it holds, and that are not read
};

/// Whether a file that starts with these bytes may be a snapshot, in HDF5 or in a binary format.
bool starts_like_snapshot(std::string_view head);

/// Reads headers only. Any piece of a snapshot stands for all.
ParticleFileFacts inspect_particle_file(const Communicator& comm, const Path& path);

/// This rank's even share, sorted by id, with the numbers as they are stored. Unless the ids are
/// distinct whole numbers, the particles are numbered from 1 in file order. `columns` and
/// `default_type` apply to tables only.
std::vector<Particle> read_particle_file(const Communicator& comm, const Path& path,
                                         std::span<const Column> columns, Log& log,
                                         std::uint8_t default_type = 1);

TypeCounts count_by_type(const Communicator& comm, std::span<const Particle> particles);

}  // namespace sparsec
