// The unit of work of direct summation on the CPU.
#pragma once

#include <cstddef>

#include "kernels/gravity/direct.hpp"
#include "kernels/gravity/frame.hpp"

namespace sparsec::kernels {

/// A longer tile spreads the cost of loading it, but outgrows the cache, and makes the sums that
/// are kept in single precision longer.
constexpr std::size_t longest_tile = 1024;

/// Two tiles, or the same one twice for the pairs within it.
struct TilePair {
  BodySet targets;
  BodySet sources;
  Frame frame;
  ForceLaw law;
};

using TilePairFunction = void (*)(const TilePair&);

/// The function for these settings, in the widest instruction set that this processor has.
TilePairFunction best_tile_pair_function(const PairSettings& settings);

}  // namespace sparsec::kernels
