#include "kernels/tree/keys.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

constexpr unsigned class_shift = 3 * key_levels;

/// The greatest distance up to `limit` at which `holds` is true. It must be true up to some
/// distance, and false beyond it. Most answers are small, so the search starts near.
template <class Holds>
SPARSEC_PORTABLE LocalIndex reach(LocalIndex limit, const Holds& holds) {
  LocalIndex known = 0;
  LocalIndex step = 1;
  for (; step <= limit - known && holds(known + step); step *= 2) known += step;
  for (step /= 2; step > 0; step /= 2) {
    if (step <= limit - known && holds(known + step)) known += step;
  }
  return known;
}

/// How many particles the box holds that is halved between particles i - 1 and i. As in Karras
/// (2012), the index serves as further digits of equal keys.
SPARSEC_PORTABLE LocalIndex size_of_halved_box(In<std::uint64_t> keys, LocalIndex i) {
  const std::uint64_t key = keys[i];
  const std::uint64_t step = key ^ keys[i - 1];
  // A key is inside if it differs in no higher bit than the step's highest.
  const auto inside = [&](LocalIndex j) {
    const std::uint64_t difference = keys[j] ^ key;
    return difference <= step || (difference ^ step) < step;
  };
  const auto last = static_cast<LocalIndex>(keys.size() - 1);
  const LocalIndex half = step == 0 ? (i & (0U - i)) - 1 : last;
  return 2 + reach(std::min(half, i - 1), [&](LocalIndex d) { return inside(i - 1 - d); }) +
         reach(std::min(half, last - i), [&](LocalIndex d) { return inside(i + d); });
}

SPARSEC_PORTABLE bool in_crowd(In<std::uint64_t> keys, LocalIndex i, LocalIndex leaf_size) {
  const auto last = static_cast<LocalIndex>(keys.size() - 1);
  const auto before = [&](LocalIndex d) { return keys[i - d] == keys[i]; };
  const auto after = [&](LocalIndex d) { return keys[i + d] == keys[i]; };
  return reach(std::min(leaf_size, i), before) + reach(std::min(leaf_size, last - i), after) >=
         leaf_size;
}

SPARSEC_PORTABLE int wall_height(In<std::uint64_t> keys, LocalIndex i, LocalIndex leaf_size) {
  const LocalIndex size = size_of_halved_box(keys, i);
  int height = 0;
  for (std::size_t room = leaf_size; room < size; room *= plane_growth) ++height;
  const bool between_classes = (keys[i] ^ keys[i - 1]) >> class_shift != 0;
  return between_classes ? std::max(height, 1) : height;
}

}  // namespace

void MeasureExtent::run(const Backend& backend, Views v) const {
  reduce<Extent>(
      backend, v.bodies.size(),
      SPARSEC_LAMBDA(Share share) {
        Extent extent{Box::none(), 0, 0, share.leads() && v.fault[0].happened ? 1 : 0};
        for (const std::size_t i : share) {
          const Body body = v.bodies[i];
          extent.box = joined(extent.box, {body.position, body.position});
          extent.mass += body.mass;
          extent.particles += 1;
          extent.faults += is_finite(body.position) ? 0 : 1;
        }
        return extent;
      },
      SPARSEC_LAMBDA(const Extent& extent) { v.extent[0] = extent; });
}

void MakeKeys::run(const Backend& backend, Views v) const {
  for_each_share(
      backend, v.bodies.size(), SPARSEC_LAMBDA(Share share) {
        const Grid local = grid;  // a copy that no store can alias, so the loop vectorises
        for (const std::size_t i : share) {
          v.keys[i] = local.key(v.bodies[i].position);
          v.order[i] = static_cast<LocalIndex>(i);
        }
      });
  if (!classes.several) return;
  for_each(
      backend, v.bodies.size(), SPARSEC_LAMBDA(std::size_t i) {
        v.keys[i] |= std::uint64_t{classes.of_type[v.labels[i].type]} << class_shift;
      });
}

void FindWalls::run(const Backend& backend, Views v) const {
  reduce<LocalIndex>(
      backend, v.keys.size(),
      SPARSEC_LAMBDA(Share share) {
        LocalIndex unresolved = 0;
        for (const LocalIndex i : share) {
          v.heights[i] = i == 0 ? planes : wall_height(v.keys, i, leaf_size);
          if (i == 0 || v.keys[i] != v.keys[i - 1] || unresolved > 0) continue;
          const Vec3 step = v.bodies[v.order[i]].position - v.bodies[v.order[i - 1]].position;
          const bool apart = step.x != 0 || step.y != 0 || step.z != 0;
          if (apart && in_crowd(v.keys, i, leaf_size)) ++unresolved;
        }
        return unresolved;
      },
      SPARSEC_LAMBDA(LocalIndex unresolved) { v.unresolved[0] = unresolved; });
}

void FlagCrowds::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.keys.size(), SPARSEC_LAMBDA(std::size_t i) {
        const bool member = in_crowd(v.keys, i, leaf_size);
        v.members[i] = member ? 1 : 0;
        v.leaders[i] = member && (i == 0 || v.keys[i] != v.keys[i - 1]) ? 1 : 0;
      });
}

void KeyCrowds::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.places.size(), SPARSEC_LAMBDA(std::size_t j) {
        const LocalIndex place = v.places[j];
        const std::uint64_t crowd = v.leaders_before[place] + v.leaders[place] - 1;
        const std::uint64_t key = grid.key_below(depth, v.bodies[v.order[place]].position);
        const unsigned bits = 3 * levels;
        v.inner_keys[j] = crowd << bits | key >> (class_shift - bits);
        v.inner_order[j] = v.order[place];
      });
}

void MergeCrowds::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.places.size(), SPARSEC_LAMBDA(std::size_t j) {
        const LocalIndex place = v.places[j];
        v.order[place] = v.inner_order[j];
        if (v.leaders[place] == 0) v.heights[place] = v.inner_heights[j];
      });
}

}  // namespace sparsec::kernels
