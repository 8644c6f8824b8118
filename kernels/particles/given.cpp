#include "kernels/particles/given.hpp"

#include "core/scalar.hpp"
#include "kernels/primitives/loops.hpp"
#include "kernels/primitives/search.hpp"

namespace sparsec::kernels {

void TakeBodies::run(const Backend& backend, Views v) const {
  const auto take_share = SPARSEC_LAMBDA(Share share) {
    BodyFindings found{};
    for (const std::size_t i : share) {
      const Body body{v.positions[i], v.masses[i]};
      const bool is_sound = is_finite(body.position) && is_finite(body.mass) && body.mass >= 0;
      found = found + BodyFindings{is_sound ? 0 : static_cast<LocalIndex>(i + 1),
                                   body.mass == v.bodies[i].mass ? 0U : 1U};
      v.bodies[i] = body;
      v.ids[i] = first_id + i;
    }
    return found;
  };
  reduce<BodyFindings>(
      backend, v.masses.size(), take_share,
      SPARSEC_LAMBDA(BodyFindings found) { v.findings[0] = found; });
}

void FindHomes::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.ids.size(), SPARSEC_LAMBDA(std::size_t i) {
        const std::size_t home = count_below(v.first_ids, v.ids[i] + 1) - 1;
        v.keys[i] = home == rank ? 0 : 1 + home;
        v.order[i] = static_cast<LocalIndex>(i);
      });
}

void OrderByIds::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.ids.size(),
      SPARSEC_LAMBDA(std::size_t i) { v.order[v.ids[i] - first_id] = static_cast<LocalIndex>(i); });
}

}  // namespace sparsec::kernels
