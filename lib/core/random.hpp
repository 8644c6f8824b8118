#pragma once

#include <cstdint>

namespace sparsec {

/// Counter-based random numbers: draw k depends only on the seed, the key and k, so whichever rank
/// makes item `key` makes it the same. The mixer is SplitMix64's (Steele, Lea and Flood 2014).
class RandomStream {
 public:
  constexpr RandomStream(std::uint64_t seed, std::uint64_t key)
      : counter_(mix(mix(seed + stride) ^ key)) {}

  constexpr std::uint64_t bits() { return mix(counter_ += stride); }

  /// One draw for a pair of indices, at a third of the cost of a new stream's first.
  static constexpr std::uint64_t bits_for(std::uint64_t first, std::uint64_t second) {
    return mix((first + 1) * stride + second);
  }

  /// Uniform between 0 and 1, and never either.
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

 private:
  static constexpr std::uint64_t stride = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
    return z ^ (z >> 31U);
  }

  std::uint64_t counter_;
};

}  // namespace sparsec
