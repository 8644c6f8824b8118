#include "nbody/gravity/tree_gravity.hpp"
#include "nbody/models/plummer.hpp"
#include "nbody/structure/structure.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

/// One measurement of a cluster, or of a galaxy of two parts with a satellite that is hot enough to
/// lose a part of its mass. The particles are in the tree's order.
void structure(benchmark::State& state, Worker worker) {
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const GlobalIndex count = GlobalIndex{1} << state.range(0);
  std::vector<Particle> all;
  std::vector<Part> parts;
  const auto add = [&](const char* name, const char* group, const std::vector<Particle>& more) {
    parts.push_back({.name = name, .first_id = all.size() + 1, .group = group});
    for (Particle particle : more) {
      particle.id = all.size() + 1;
      all.push_back(particle);
    }
    parts.back().last_id = all.back().id;
  };
  if (state.range(1) == 1) {
    add("cluster", "", make_plummer(world(), {.count = count}));
  } else {
    add("halo", "host", make_plummer(world(), {.count = count / 2, .mass = 10, .scale_radius = 2}));
    add("bulge", "host", make_plummer(world(), {.count = count / 4, .scale_radius = 0.1}));
    std::vector<Particle> satellite = make_plummer(world(), {.count = count / 4, .seed = 2});
    for (Particle& particle : satellite) {
      particle.position.x += 5;
      particle.velocity = 1.4 * particle.velocity;
    }
    add("satellite", "", satellite);
  }

  const TypedLaw law = TypedLaw::uniform({1, 1e-3});
  Particles particles(*queue, all);
  TreeGravity(world(), *queue, law, {1e-2}).accelerate(particles, Potentials::compute);
  Structure measurer(world(), *queue, parts, {0.1, 0.5, 0.9}, law, {});
  state.counters["last_bound_mass"] = measurer.measure(particles).back();
  while (state.KeepRunning()) measurer.measure(particles);
}

void clusters_and_galaxies(Family* family) {
  family->ArgNames({"log2n", "parts"})
      ->Args({10, 1})
      ->Args({14, 1})
      ->Args({20, 3})
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(structure, cpu, Worker::cpu)->Apply(clusters_and_galaxies);
BENCHMARK_CAPTURE(structure, cuda, Worker::cuda)->Apply(clusters_and_galaxies);

}  // namespace
}  // namespace sparsec::bench
