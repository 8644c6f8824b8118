#include "kernels/gravity/regroup.hpp"

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

void GroupBodies::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.places.size(),
      SPARSEC_LAMBDA(std::size_t i) { v.grouped[v.places[i]] = v.bodies[i]; });
}

void UngroupFields::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.places.size(),
      SPARSEC_LAMBDA(std::size_t i) { v.fields[i] = v.grouped[v.places[i]]; });
}

}  // namespace sparsec::kernels
