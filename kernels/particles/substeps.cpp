#include "kernels/particles/substeps.hpp"

#include <algorithm>

#include "kernels/particles/external.hpp"
#include "kernels/particles/levels.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

/// A step grows only if it would still be this much within the limit. The acceleration dips at the
/// centre of a core, just where a step should not grow, and each change of step breaks the symmetry
/// in time. At equal cost 1.4 leaves the least drift in spheres and mergers; 2 turns its sign.
constexpr double room_to_grow = 1.4;

/// Returns the particle's new level.
SPARSEC_PORTABLE int kick_one(const KickAwake& kernel, const KickAwake::Views& v, std::size_t i) {
  Label& label = v.labels[i];
  Vec3 acceleration = v.fields[i].acceleration;
  if (!v.external.empty()) {
    acceleration += sum_at(v.external, v.bodies[i].position).field.acceleration;
  }
  const double longest =
      std::sqrt(kernel.reaches[label.type] / norm(acceleration)) / std::abs(kernel.dt);
  const int wary = std::min<int>(label.level, level_for(longest / room_to_grow));
  const int level = std::max({level_for(longest), wary, level_at(kernel.time)});
  const double last = kernel.time > 0 ? length_of_level(label.level) : 0;
  const double next = kernel.time < 1 ? length_of_level(level) : 0;
  if (level != stalled_level) v.velocities[i] += (last + next) * kernel.dt / 2 * acceleration;
  label.level = level;
  return level;
}

}  // namespace

void DriftAndWake::run(const Backend& backend, Views v) const {
  const auto drift_share = SPARSEC_LAMBDA(Share share) {
    LocalIndex awake = 0;
    for (const std::size_t i : share) {
      v.bodies[i].position += dt * v.velocities[i];
      Label label = v.labels[i];
      label.dormant = label.level < level;
      v.labels[i] = label;
      awake += label.dormant ? 0 : 1;
    }
    return awake;
  };
  reduce<LocalIndex>(
      backend, v.bodies.size(), drift_share,
      SPARSEC_LAMBDA(LocalIndex awake) { v.awake[0] = awake; });
}

void KickAwake::run(const Backend& backend, Views v) const {
  const auto kick_share = SPARSEC_LAMBDA(Share share) {
    Greatest<int> deepest{};
    for_each_where(
        share, [&](std::size_t i) { return !v.labels[i].dormant; },
        [&](std::size_t i) { deepest = deepest + Greatest<int>{kick_one(*this, v, i)}; });
    return deepest;
  };
  reduce<Greatest<int>>(
      backend, v.labels.size(), kick_share,
      SPARSEC_LAMBDA(Greatest<int> deepest) { v.deepest[0] = deepest.value; });
}

void FlagAwake::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.flags.size(), SPARSEC_LAMBDA(std::size_t i) {
        v.flags[i] = !v.labels[i].dormant && types[v.labels[i].type] ? 1 : 0;
      });
}

void SetAccelerations::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.indices.size(),
      SPARSEC_LAMBDA(std::size_t k) { v.fields[v.indices[k]].acceleration = v.accelerations[k]; });
}

}  // namespace sparsec::kernels
