// Drawing a sample of the particles that depends on neither their order nor their ranks.
#pragma once

#include <cstdint>

#include "core/sizes.hpp"
#include "kernels/context.hpp"
#include "kernels/gravity/body.hpp"

namespace sparsec::kernels {

struct Census {
  GlobalIndex awake;  ///< the particles that are not dormant
  double mass;        ///< of all particles
};

SPARSEC_PORTABLE Census operator+(const Census& a, const Census& b) {
  return {a.awake + b.awake, a.mass + b.mass};
}

struct TakeCensus {
  static constexpr const char* name = "take census";

  struct Views {
    In<Label> labels;
    In<Body> bodies;
    Out<Census> census;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Flags the particles that are not dormant, and whose hash of (seed, id) is at most the limit.
/// Distinct ids have distinct hashes.
struct FlagSample {
  static constexpr const char* name = "flag sample";
  std::uint64_t seed;
  std::uint64_t limit;

  struct Views {
    In<std::uint64_t> ids;
    In<Label> labels;
    Out<LocalIndex> flags;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

template <class T>
struct Sampled {
  T value;
  std::uint64_t hash;
  int type;
};

/// Takes the value, hash and type of each listed particle.
template <class T>
struct CollectSample {
  static constexpr const char* name = "collect sample";
  std::uint64_t seed;

  struct Views {
    In<LocalIndex> indices;
    In<std::uint64_t> ids;
    In<Label> labels;
    In<T> values;
    Out<Sampled<T>> sample;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
