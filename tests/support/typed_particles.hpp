// Particles of several types, and the oracle for their gravity.
#pragma once

#include "nbody/particles.hpp"
#include "tests/support/plain_gravity.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {

/// Types 0, 1 and 4 in turn, with ids from 1.
inline std::vector<Particle> typed_particles(std::size_t count) {
  constexpr std::array<std::uint8_t, 3> types{0, 1, 4};
  std::vector<Particle> all;
  all.reserve(count);
  for (const Body& body : random_bodies(count)) {
    all.push_back({all.size() + 1, body.position, body.mass, {}, {types[all.size() % 3]}});
  }
  return all;
}

/// This rank's part of an uneven split in random order. Of several ranks, the first gets none.
inline std::vector<Particle> scattered(std::vector<Particle> all) {
  std::mt19937 random(3);
  std::ranges::shuffle(all, random);
  std::erase_if(all, [](const Particle& particle) {
    return world().size() - 1 -
               static_cast<int>(particle.id * particle.id % 7) % std::max(1, world().size() - 1) !=
           world().rank();
  });
  return all;
}

/// Particles at the target's own place add nothing, unless the pair is softened.
Field plain_field(std::span<const Particle> all, const Particle& target, const TypedLaw& law);

}  // namespace sparsec::test
