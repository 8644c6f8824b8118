#include "kernels/gravity/probe.hpp"

#include <algorithm>

#include "kernels/gravity/scalar_math.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {
namespace exact {

#define SPARSEC_PAIR_INLINE SPARSEC_PORTABLE
#define SPARSEC_PAIR_UNROLL
#include "kernels/gravity/pair-inl.hpp"

template <class Law>
SPARSEC_PORTABLE double force(const Law& law, double squared_distance) {
  const double s = squared_distance + law.floor;
  if constexpr (Law::has_core) {
    if (s < law.core) return law.inner(s).force;
  }
  return law.outer(s).force;
}

}  // namespace exact
}  // namespace

template <class Law, class Context>
void ProbeForces::run_with(const Context& backend, Views v) const {
  const std::size_t strip_length = divide_up(v.bodies.size(), strips);
  for_each(
      backend, v.accelerations.size(), SPARSEC_LAMBDA(std::size_t slot) {
        const Law pair_law(law.softening);
        const Probe probe = v.probes[slot % v.probes.size()];
        const std::size_t first = slot / v.probes.size() * strip_length;
        Vec3 sum{};
        for (std::size_t j = first; j < std::min(first + strip_length, v.bodies.size()); ++j) {
          if (first_index + static_cast<GlobalIndex>(j) == probe.index) continue;
          const Vec3 offset = v.bodies[j].position - probe.position;
          sum += v.bodies[j].mass * exact::force(pair_law, dot(offset, offset)) * offset;
        }
        v.accelerations[slot] = law.gravitational_constant * sum;
      });
}

void ProbeForces::run(const Backend& backend, Views v) const {
  exact::with_law(law, [&]<template <class> class LawOf>() {
    run_with<LawOf<ScalarMath<double>>>(backend, v);
  });
}

}  // namespace sparsec::kernels
