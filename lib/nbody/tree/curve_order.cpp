// One key resolves a millionth of the box, which is too little for a steep cusp, or when an escaper
// stretches the box. Particles that crowd one key are then sorted again by the curve's next digits.
#include "nbody/tree/curve_order.hpp"

#include <bit>

#include "kernels/tree/keys.hpp"
#include "runtime/compact.hpp"
#include "runtime/keyed_order.hpp"

namespace sparsec {
namespace {

constexpr int key_bits = 3 * kernels::key_levels;

class CurveSorter {
 public:
  CurveSorter(Queue& queue, const Buffer<Body>& bodies, const kernels::Grid& grid,
              kernels::FindWalls find_walls)
      : queue_(&queue), bodies_(&bodies), grid_(grid), find_walls_(find_walls) {}

  /// Sorts keys that hold the curve down to `depth`.
  // NOLINTNEXTLINE(misc-no-recursion): each call goes at least ten of a double's 2,100 bits deeper
  Walls sort(KeyedOrder& keyed, std::uint64_t greatest_key, int depth) const {
    keyed.sort(*queue_, greatest_key);
    Walls walls{Buffer<std::uint8_t>(keyed.keys.size()), find_walls_.planes, depth};
    Buffer<LocalIndex> unresolved(1);
    queue_->submit(find_walls_, read(keyed.keys), read(keyed.order), read(*bodies_),
                   write(walls.heights), write(unresolved));
    if (queue_->fetch(unresolved)[0] == 0) return walls;

    Buffer<LocalIndex> leaders(keyed.keys.size());
    const Buffer<LocalIndex> places = find_crowds(keyed, leaders);
    keyed.keys = {};
    KeyedOrder inner(places.size());
    const int levels = key_crowds(keyed, places, leaders, depth, inner);
    const Walls inner_walls = sort(inner, ~std::uint64_t{0} >> (64U - key_bits), depth + levels);
    queue_->submit(kernels::MergeCrowds{}, read(places), read(leaders), read(inner.order),
                   read(inner_walls.heights), read_write(keyed.order), read_write(walls.heights));
    walls.depth = inner_walls.depth;
    return walls;
  }

 private:
  Buffer<LocalIndex> find_crowds(const KeyedOrder& keyed, Buffer<LocalIndex>& leaders) const {
    Buffer<LocalIndex> members(keyed.keys.size());
    queue_->submit(kernels::FlagCrowds{find_walls_.leaf_size}, read(keyed.keys), write(members),
                   write(leaders));
    return compact(*queue_, members);
  }

  /// Returns how many levels the new keys have room for, beside the crowds' numbers.
  int key_crowds(const KeyedOrder& keyed, const Buffer<LocalIndex>& places,
                 const Buffer<LocalIndex>& leaders, int depth, KeyedOrder& inner) const {
    const Offsets crowds(*queue_, leaders);
    const auto crowd_bits = static_cast<int>(std::bit_width(queue_->fetch(crowds.total)[0] - 1));
    const int levels = (key_bits - crowd_bits) / 3;
    queue_->submit(kernels::KeyCrowds{grid_, depth, levels}, read(places), read(leaders),
                   read(crowds.starts), read(keyed.order), read(*bodies_), write(inner.keys),
                   write(inner.order));
    return levels;
  }

  Queue* queue_;
  const Buffer<Body>* bodies_;
  kernels::Grid grid_;
  kernels::FindWalls find_walls_;
};

}  // namespace

int plane_count(std::size_t particles, LocalIndex leaf_size) {
  int planes = 2;
  for (std::size_t room = std::size_t{leaf_size} * kernels::plane_growth; room < particles;
       room *= kernels::plane_growth) {
    ++planes;
  }
  return planes;
}

Walls sort_along_curve(Queue& queue, Particles& particles, const kernels::Grid& grid,
                       const kernels::SofteningClasses& classes, LocalIndex leaf_size) {
  KeyedOrder keyed(particles.size());
  queue.submit(kernels::MakeKeys{grid, classes}, read(particles.bodies), read(particles.labels),
               write(keyed.keys), write(keyed.order));
  const CurveSorter sorter(queue, particles.bodies, grid,
                           {leaf_size, plane_count(particles.size(), leaf_size)});
  Walls walls = sorter.sort(keyed, ~std::uint64_t{0} >> 1U, kernels::key_levels);
  keyed.keys = {};
  particles.rearrange(queue, keyed.order);
  return walls;
}

}  // namespace sparsec
