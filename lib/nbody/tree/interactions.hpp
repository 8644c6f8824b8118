#pragma once

#include "nbody/tree/tree.hpp"

namespace sparsec {

/// For each cell of a tree, the lists of the sources that act on it.
class Interactions {
 public:
  explicit Interactions(Queue& queue) : queue_(&queue) {}

  /// Makes the lists. The kernel's `plane` is filled in.
  kernels::Tally find(kernels::Traverse kernel, const Tree& tree, const Particles& particles,
                      const Sources& sources);

  const Buffer<kernels::Lists>& lists() const { return lists_; }
  auto view() const { return group<kernels::ListsView>(read(lists_), read(pool_)); }

 private:
  Queue* queue_;
  Buffer<kernels::Lists> lists_;
  Buffer<LocalIndex> pool_;
  Buffer<kernels::Tally> tally_{1};
};

}  // namespace sparsec
