#include "kernels/gravity/sample.hpp"

#include "core/random.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

/// Models draw a particle's radius from the stream (seed, id). Without the salt, a sample with the
/// model's seed would be its innermost particles.
SPARSEC_PORTABLE std::uint64_t sample_hash(std::uint64_t seed, std::uint64_t id) {
  constexpr std::uint64_t salt = 0xd1b54a32d192ed03;
  return RandomStream(seed ^ salt, id).bits();
}

}  // namespace

void TakeCensus::run(const Backend& backend, Views v) const {
  const auto count_share = SPARSEC_LAMBDA(Share share) {
    Census sum{};
    for (const std::size_t i : share) {
      sum = sum + Census{v.labels[i].dormant ? 0 : 1, v.bodies[i].mass};
    }
    return sum;
  };
  reduce<Census>(
      backend, v.labels.size(), count_share,
      SPARSEC_LAMBDA(const Census& total) { v.census[0] = total; });
}

void FlagSample::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.ids.size(), SPARSEC_LAMBDA(std::size_t i) {
        v.flags[i] = !v.labels[i].dormant && sample_hash(seed, v.ids[i]) <= limit ? 1 : 0;
      });
}

template <class T>
void CollectSample<T>::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.indices.size(), SPARSEC_LAMBDA(std::size_t k) {
        const LocalIndex i = v.indices[k];
        v.sample[k] = {v.values[i], sample_hash(seed, v.ids[i]), v.labels[i].type};
      });
}

template struct CollectSample<Body>;
template struct CollectSample<Field>;

}  // namespace sparsec::kernels
