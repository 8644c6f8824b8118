#include "nbody/tree/tree.hpp"

#include "kernels/tree/shifts.hpp"
#include "runtime/compact.hpp"

namespace sparsec {
namespace {

Buffer<LocalIndex> find_leaf_starts(Queue& queue, const Walls& walls) {
  Buffer<LocalIndex> flags(walls.heights.size());
  queue.submit(kernels::FlagLeaves{}, read(walls.heights), write(flags));
  return compact(queue, flags);
}

}  // namespace

void Tree::link(const Walls& walls) {
  const Buffer<LocalIndex> leaf_starts = find_leaf_starts(*queue_, walls);
  Buffer<LocalIndex> flags(leaf_starts.size() * walls.planes);
  queue_->submit(kernels::FlagCells{}, read(walls.heights), read(leaf_starts), write(flags));
  const Offsets numbers(*queue_, flags);
  Buffer<kernels::Plane> planes(walls.planes);
  queue_->submit(kernels::FindPlanes{}, read(numbers.starts), write(planes));
  const auto found = queue_->fetch(planes);
  planes_.assign(found.begin(), found.end());

  nodes_.resize(root() + 1);
  queue_->submit(kernels::LinkNodes{static_cast<LocalIndex>(walls.heights.size())},
                 read(leaf_starts), read(flags), read(numbers.starts), read(planes), write(nodes_));
  queue_->set(sources_.roots, root());
}

void Tree::describe(kernels::DescribeLeaves kernel, Particles& particles) {
  kernel.leaves = leaves();
  sources_.cells.resize(nodes_.size());
  targets_.resize(nodes_.size());
  queue_->submit(kernel, read(nodes_), read(particles.bodies), read(particles.labels),
                 read_write(particles.fields), write(sources_.cells), write(targets_));
  for (std::size_t k = 1; k < planes_.size(); ++k) {
    queue_->submit(kernels::DescribeBranches{planes_[k]}, read(nodes_), read_write(sources_.cells),
                   read_write(targets_));
  }
}

void Tree::sum_moments(const kernels::FieldSettings& settings, const Particles& particles) {
  sources_.moments.resize(nodes_.size() * settings.expansion.moments_length());
  for (const kernels::Plane& plane : planes_) {
    queue_->submit(kernels::SumMoments{settings, plane}, read(nodes_), read(sources_.cells),
                   read(particles.bodies),
                   plane.has_leaves() ? write(sources_.moments) : read_write(sources_.moments));
  }
}

}  // namespace sparsec
