#include "runtime/placement.hpp"

#include <algorithm>

namespace sparsec {

CpuSet cpus_of(const Cores& cores) {
  CpuSet cpus;
  for (const CpuSet& core : cores) cpus.insert(cpus.end(), core.begin(), core.end());
  std::ranges::sort(cpus);
  return cpus;
}

std::vector<Cores> divide_cores(const Topology& topology, std::span<const CpuSet> allowed) {
  std::vector<Cores> ranks;
  for (std::size_t rank = 0; rank < allowed.size(); ++rank) {
    const Cores cores = topology.cores_within(allowed[rank]);
    const auto sharers = std::ranges::count(allowed, allowed[rank]);
    const auto turn = std::ranges::count(allowed.first(rank), allowed[rank]);
    const auto first = turn * std::ssize(cores) / sharers;
    const auto end = std::max(first + 1, (turn + 1) * std::ssize(cores) / sharers);
    ranks.emplace_back(cores.begin() + first, cores.begin() + end);
  }
  return ranks;
}

std::vector<std::size_t> divide_gpus(const Topology& topology, std::span<const Cores> ranks,
                                     std::span<const Gpu> gpus) {
  const auto is_near = [&](std::size_t rank, std::size_t gpu) {
    return std::ranges::binary_search(topology.near_device(gpus[gpu].bus_id),
                                      ranks[rank].front().front());
  };
  const std::size_t none = gpus.size();
  std::vector<std::size_t> chosen(ranks.size(), none);

  // In each round every GPU takes one more rank: first those that have a near one, then the rest.
  for (std::size_t placed = 0; placed < ranks.size();) {
    std::vector<bool> taken(gpus.size(), false);
    for (const bool near_only : {true, false}) {
      for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
        for (std::size_t rank = 0; rank < ranks.size() && !taken[gpu]; ++rank) {
          if (chosen[rank] != none || (near_only && !is_near(rank, gpu))) continue;
          chosen[rank] = gpu;
          taken[gpu] = true;
          ++placed;
        }
      }
    }
  }
  return chosen;
}

}  // namespace sparsec
