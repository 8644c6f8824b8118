#include "kernels/tree/domain.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"
#include "kernels/primitives/search.hpp"

namespace sparsec::kernels {
namespace {

/// In pairs per particle whose field is wanted.
SPARSEC_PORTABLE double cost_in_leaf(const Prices& prices, const ChargeWork::Views& v,
                                     LocalIndex cell) {
  if (v.targets[cell].bodies == 0) return 0;
  double cost = v.lists[cell].near_bodies + prices.point * v.lists[cell].points;
  for (;; cell = v.nodes[cell].parent) {
    cost += prices.far * v.lists[cell].far / v.targets[cell].bodies;
    if (v.nodes[cell].parent == cell) return cost;
  }
}

SPARSEC_PORTABLE std::size_t owner_of(const Grid& grid, In<DeepKey> cuts, std::uint64_t key,
                                      const Body& body) {
  return count_leading(cuts.size(), [&](std::size_t k) {
    if (cuts[k][0] != key) return cuts[k][0] < key;
    const DeepKey deep = grid.deep_key(body.position);
    return cuts[k][1] != deep[1] ? cuts[k][1] < deep[1] : cuts[k][2] <= deep[2];
  });
}

}  // namespace

void ChargeWork::run(const Backend& backend, Views v) const {
  for_each_heavy(
      backend, leaves, SPARSEC_LAMBDA(std::size_t leaf) {
        const double cost = cost_in_leaf(prices, v, leaf);
        for (LocalIndex i = v.nodes[leaf].first; i < v.nodes[leaf].end; ++i) {
          Label& label = v.labels[i];
          const double work = (adds ? label.work : prices.particle / Prices::work_unit) +
                              (label.dormant ? 0 : cost / Prices::work_unit);
          label.work = static_cast<std::uint16_t>(std::lround(std::min(work, 65535.0)));
        }
      });
}

void SampleWork::run(const Backend& backend, Views v) const {
  for_each_heavy(
      backend, v.samples.size(), SPARSEC_LAMBDA(std::size_t k) {
        constexpr std::size_t most_read = 128;
        const std::size_t first = v.bodies.size() * k / v.samples.size();
        const std::size_t length = v.bodies.size() * (k + 1) / v.samples.size() - first;
        const std::size_t read = length < most_read ? length : most_read;
        std::size_t work = 0;
        for (std::size_t j = 0; j < read; ++j) {
          work += std::max<std::size_t>(1, v.labels[first + j * length / read].work);
        }
        v.samples[k] = {v.bodies[first + length / 2].position,
                        static_cast<double>(work * length) / static_cast<double>(read)};
      });
}

void FindOwners::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.bodies.size(), SPARSEC_LAMBDA(std::size_t i) {
        const std::size_t owner = owner_of(grid, v.cuts, v.keys[i], v.bodies[i]);
        v.keys[i] = owner == rank ? 0 : 1 + owner;
      });
}

}  // namespace sparsec::kernels
