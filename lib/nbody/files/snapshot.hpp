#pragma once

#include "io/files.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

struct SnapshotOptions {
  int type = 1;
  bool with_acceleration = false;
  bool with_potential = false;
};

/// Writes GADGET's HDF5 layout, in double precision and sorted by id.
void write_snapshot(const Communicator& comm, Queue& queue, const Path& path,
                    const Particles& particles, double time, const ForceLaw& law,
                    const SnapshotOptions& options);

double read_snapshot_time(const Path& path);

}  // namespace sparsec
