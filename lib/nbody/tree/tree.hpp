#pragma once

#include <vector>

#include "kernels/tree/build.hpp"
#include "kernels/tree/expansion.hpp"
#include "kernels/tree/traverse.hpp"
#include "nbody/tree/curve_order.hpp"

namespace sparsec {

/// Cells that act on particles, and where a traversal of them starts.
struct Sources {
  Buffer<kernels::Source> cells;
  Buffer<kernels::Packed> moments;
  Buffer<LocalIndex> roots;

  auto view(const Buffer<Body>& bodies) const {
    return group<kernels::SourcesView>(read(cells), read(moments), read(bodies));
  }
};

/// One rank's tree, as kernels/tree/cells.hpp describes it. A rank with no particles has no planes.
class Tree {
 public:
  explicit Tree(Queue& queue) : queue_(&queue) {}

  void clear() { planes_.clear(); }
  void link(const Walls& walls);

  /// Zeroes the fields of the particles that are not dormant. It fills in the kernel's `leaves`.
  void describe(kernels::DescribeLeaves kernel, Particles& particles);

  void sum_moments(const kernels::FieldSettings& settings, const Particles& particles);

  bool empty() const { return planes_.empty(); }
  const std::vector<kernels::Plane>& planes() const { return planes_; }
  LocalIndex leaves() const { return planes_.front().count; }
  LocalIndex root() const { return planes_.back().first; }
  const Buffer<kernels::Node>& nodes() const { return nodes_; }
  const Buffer<kernels::Target>& targets() const { return targets_; }
  const Sources& sources() const { return sources_; }

  auto as_targets(const Particles& particles) const {
    return group<kernels::TargetsView>(read(nodes_), read(targets_), read(particles.bodies),
                                       read(particles.labels));
  }

 private:
  Queue* queue_;
  std::vector<kernels::Plane> planes_;
  Buffer<kernels::Node> nodes_;
  Buffer<kernels::Target> targets_;
  Sources sources_;
};

}  // namespace sparsec
