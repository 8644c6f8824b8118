#pragma once

#include <array>
#include <optional>

#include "io/files.hpp"
#include "nbody/particles.hpp"
#include "nbody/units.hpp"

namespace sparsec {

struct SnapshotOptions {
  bool with_acceleration = false;
  bool with_potential = false;
  std::optional<Units> units;
  bool single_precision = false;
  std::array<bool, particle_types> types{true, true, true, true, true, true};  ///< to be written
};

/// Writes GADGET's HDF5 layout. Each wanted type that has particles gets a group, sorted by id
/// whatever their order and their ranks. A data set that floats cannot hold stays in doubles.
void write_snapshot(const Communicator& comm, Queue& queue, const Path& path,
                    const Particles& particles, double time, const TypedLaw& law,
                    const SnapshotOptions& options);

double read_snapshot_time(const Path& path);

}  // namespace sparsec
