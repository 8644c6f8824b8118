#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/archive.hpp"
#include "kernels/gravity/body.hpp"
#include "kernels/particles/motion.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// One particle, as readers and models make it.
struct Particle {
  std::uint64_t id;
  double mass;
  Vec3 position;
  Vec3 velocity;
  std::uint8_t type = 1;
};

/// One rank's particles. Gravity may reorder them, and move them between ranks.
struct Particles {
  Buffer<std::uint64_t> ids;
  Buffer<Label> labels;
  Buffer<Body> bodies;
  Buffer<Vec3> velocities;
  Buffer<Field> fields;
  Buffer<kernels::Fault> fault;

  /// The fields are zero until gravity fills them.
  Particles(Queue& queue, std::span<const Particle> particles);

  std::size_t size() const { return ids.size(); }

  /// A copy that can be advanced on its own.
  Particles clone(Queue& queue) const;

  /// Keeps these particles in this order, followed by room for `extra` more.
  void rearrange(Queue& queue, const Buffer<LocalIndex>& order, std::size_t extra = 0);

  /// Restoring splits them as they were, or evenly over another number of ranks. The fields are
  /// left to gravity.
  void archive_fields(const Communicator& comm, Archive& archive);

 private:
  void resize(std::size_t count);

  std::vector<GlobalIndex> archived_split_;
};

}  // namespace sparsec
