// Direct summation on the CPU.
//
// The bodies are cut into tiles, and the pairs of tiles are played in rounds, like a tournament: no
// tile is in two pairs of a round. So threads never share a sum, and its order is fixed.
#include <omp.h>

#include <algorithm>

#include "core/sizes.hpp"
#include "kernels/gravity/direct.hpp"
#include "kernels/gravity/tile_pair.hpp"

namespace sparsec::kernels {
namespace {

/// Shorter tiles would keep more threads busy, but cost more than that gains.
constexpr std::size_t shortest_tile = 64;
constexpr std::size_t widest_vector = 16;

/// Cuts a set into at most `tiles` tiles, and returns one of them. It may be empty.
BodySet nth_tile(BodySet set, std::size_t tiles, std::size_t index) {
  const std::size_t length = round_up(divide_up(set.bodies.size(), tiles), widest_vector);
  return part_of(set, index * length, length);
}

}  // namespace

void sum_pairs(const Cpu& cpu, const PairSettings& settings, BodySet targets, BodySet sources) {
  if (targets.bodies.empty() || sources.bodies.empty()) return;
  const TilePairFunction sum_tile_pair = best_tile_pair_function(settings);
  const Frame frame = settings.precision == Precision::float32
                          ? fitted_frame(targets.bodies, sources.bodies, settings)
                          : identity_frame();
  const std::size_t count = std::max(targets.bodies.size(), sources.bodies.size());
  if (count < 4 * shortest_tile) {
    sum_tile_pair({targets, sources, frame, settings.law});
    return;
  }

  // Within one set a round has half as many pairs as tiles. Each thread should get as many.
  const bool one_set = targets.bodies.data() == sources.bodies.data();
  const std::size_t per_turn = static_cast<std::size_t>(cpu.threads) * (one_set ? 2 : 1);
  const std::size_t tiles =
      std::min(round_up(divide_up(count, longest_tile), per_turn), count / shortest_tile);

#pragma omp parallel num_threads(cpu.threads)
  for (std::size_t round = 0; round < tiles; ++round) {
#pragma omp for schedule(dynamic)
    for (std::size_t i = 0; i < tiles; ++i) {
      const std::size_t j = (round + tiles - i) % tiles;
      if (one_set && j < i) continue;
      sum_tile_pair(
          {nth_tile(targets, tiles, i), nth_tile(sources, tiles, j), frame, settings.law});
      if (cpu.poll && omp_get_thread_num() == 0) cpu.poll();
    }
  }
}

}  // namespace sparsec::kernels
