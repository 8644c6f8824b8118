// Which cores and which GPU each rank of a node gets. Every rank works this out from the same
// facts, so they agree without asking each other.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/topology.hpp"

namespace sparsec {

/// One rank's cores.
using Cores = std::vector<CpuSet>;

/// The cores of each rank, given what the launcher allowed each. Ranks that were allowed the same
/// cores split them into runs of neighbours, and share single cores if there are too few.
std::vector<Cores> divide_cores(const Topology& topology, std::span<const CpuSet> allowed);

/// The GPU of each rank, as a position in `gpus`: a near one where that keeps the load even.
std::vector<std::size_t> divide_gpus(const Topology& topology, std::span<const Cores> ranks,
                                     std::span<const Gpu> gpus);

/// All hardware threads of these cores.
CpuSet cpus_of(const Cores& cores);

}  // namespace sparsec
