#pragma once

#include "io/files.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

struct SnapshotOptions {
  bool with_acceleration = false;
  bool with_potential = false;
};

/// Writes GADGET's HDF5 layout, in double precision. Each type that has particles gets a group,
/// sorted by id whatever their order and their ranks.
void write_snapshot(const Communicator& comm, Queue& queue, const Path& path,
                    const Particles& particles, double time, const TypedLaw& law,
                    const SnapshotOptions& options);

double read_snapshot_time(const Path& path);

}  // namespace sparsec
