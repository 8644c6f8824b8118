#include "tests/support/typed_particles.hpp"

namespace sparsec::test {

Field plain_field(std::span<const Particle> all, const Particle& target, const TypedLaw& law) {
  Field field{};
  for (const Particle& source : all) {
    const double eps =
        std::max(law.softenings[source.label.type], law.softenings[target.label.type]);
    const Vec3 offset = source.position - target.position;
    if (source.id == target.id || (eps == 0 && norm(offset) == 0)) continue;
    const auto [force, potential] = plain_law({1, eps, law.kernel}, norm(offset));
    field.acceleration += law.gravitational_constant * source.mass * force * offset;
    field.potential += law.gravitational_constant * source.mass * potential;
  }
  return field;
}

}  // namespace sparsec::test
