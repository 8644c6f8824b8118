// What the models share. Each draws particles in units where G, its mass and its scale radius
// are 1.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/random.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

struct Phase {
  Vec3 position;
  Vec3 velocity;
};

/// How the centre of mass is brought to the origin.
enum class Centring {
  rigid,
  /// Each particle moves in proportion to its squared radius. In a model with a long tail, a few
  /// distant particles decide the centre of mass, and a rigid shift would carry the cusp away.
  by_outskirts,
};

struct Realization {
  GlobalIndex count;
  double mass;
  double scale_radius;
  std::uint64_t seed;
  double gravitational_constant;
  Centring centring;

  template <class Model>
  static Realization of(const Model& model, Centring centring) {
    return {model.count, model.mass, model.scale_radius, model.seed, model.gravitational_constant,
            centring};
  }
};

Vec3 random_direction(RandomStream& random);

/// This rank's even share of equal masses with ids from 1, whose centre of mass is at rest at the
/// origin. The particles are the same on any number of ranks and threads.
std::vector<Particle> realize(const Communicator& comm, const Realization& realization,
                              const std::function<Phase(RandomStream&)>& draw);

}  // namespace sparsec
