#include "kernels/particles/motion.hpp"

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

void Kick::run(const Backend& backend, Views v) const {
  for_each_share(
      backend, v.velocities.size(), SPARSEC_LAMBDA(Share share) {
        if (v.fault[0].happened) return;
        for (const std::size_t i : share) v.velocities[i] += dt * v.fields[i].acceleration;
      });
}

void Drift::run(const Backend& backend, Views v) const {
  for_each_share(
      backend, v.bodies.size(), SPARSEC_LAMBDA(Share share) {
        if (v.fault[0].happened) return;
        for (const std::size_t i : share) v.bodies[i].position += dt * v.velocities[i];
      });
}

void DetectFault::run(const Backend& backend, Views v) const {
  const auto count_faulty = SPARSEC_LAMBDA(Share share) {
    LocalIndex count = 0;
    for (const std::size_t i : share) {
      count += is_sound(v.bodies[i], v.velocities[i], v.fields[i]) ? 0 : 1;
    }
    return count;
  };
  reduce<LocalIndex>(
      backend, v.bodies.size(), count_faulty, SPARSEC_LAMBDA(LocalIndex count) {
        if (count > 0 && !v.fault[0].happened) v.fault[0] = {true, step};
      });
}

void AddFields::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.sums.size(), SPARSEC_LAMBDA(std::size_t i) { v.sums[i] = v.sums[i] + v.more[i]; });
}

void SumIntegrals::run(const Backend& backend, Views v) const {
  const auto sum_share = SPARSEC_LAMBDA(Share share) {
    Integrals sum{};
    for (const std::size_t i : share) {
      const Body body = v.bodies[i];
      const Vec3 momentum = body.mass * v.velocities[i];
      sum =
          sum + Integrals{dot(momentum, v.velocities[i]) / 2, body.mass * v.fields[i].potential / 2,
                          momentum, cross(body.position, momentum)};
    }
    return sum;
  };
  reduce<Integrals>(
      backend, v.bodies.size(), sum_share,
      SPARSEC_LAMBDA(const Integrals& total) { v.history[slot] = total; });
}

}  // namespace sparsec::kernels
