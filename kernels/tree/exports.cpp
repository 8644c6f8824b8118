#include "kernels/tree/exports.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"
#include "kernels/primitives/search.hpp"

namespace sparsec::kernels {
namespace {

SPARSEC_PORTABLE bool suits_whole(const Acceptance& acceptance, const Source& source,
                                  const Target& region) {
  if (region.bodies == 0) return true;
  const Vec3 offset = source.sphere.centre - region.sphere.centre;
  const Vec3 half = region.half_box();
  const auto outside = [](double x, double width) { return std::max(std::abs(x) - width, 0.0); };
  const Vec3 gap{outside(offset.x, half.x), outside(offset.y, half.y), outside(offset.z, half.z)};
  return acceptance.accepts(source, region, std::min(source.sphere.radius, region.sphere.radius),
                            dot(gap, gap), Acceptance::Distance::at_least);
}

/// Walks the regions depth first, skipping those within one that the source suits.
SPARSEC_PORTABLE bool must_open(const Acceptance& acceptance, const Source& source,
                                In<Region> regions) {
  const auto root = static_cast<LocalIndex>(regions.size() - 1);
  for (LocalIndex at = root;;) {
    if (!suits_whole(acceptance, source, regions[at].target)) {
      if (regions[at].first_child == regions[at].end_child) return true;
      at = regions[at].first_child;
      continue;
    }
    while (at != root && at + 1 == regions[regions[at].parent].end_child) at = regions[at].parent;
    if (at == root) return false;
    ++at;
  }
}

SPARSEC_PORTABLE LocalIndex contents(const Export& entry, const Source& source, Source::Kind kind) {
  return entry.opened && source.kind == kind ? source.count : 0;
}

}  // namespace

void DescribeRegions::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.regions.size(), SPARSEC_LAMBDA(std::size_t k) {
        const Node node = v.nodes[lowest.first + k];
        const bool has_children = k >= lowest.count;
        v.regions[k] = {v.targets[lowest.first + k], node.parent - lowest.first,
                        has_children ? node.first - lowest.first : 0,
                        has_children ? node.end - lowest.first : 0};
      });
}

void JudgeExports::run(const Backend& backend, Views v) const {
  for_each_heavy(
      backend, v.generation.size(), SPARSEC_LAMBDA(std::size_t k) {
        Export& entry = v.generation[k];
        const Source source = v.cells[entry.cell];
        const LocalIndex first = v.region_starts[entry.rank];
        const auto regions = v.regions.subspan(first, v.region_starts[entry.rank + 1] - first);
        entry.opened = source.mass > 0 && must_open(acceptance, source, regions);
        v.children[k] = contents(entry, source, Source::Kind::branch);
      });
}

void OpenExports::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.generation.size(), SPARSEC_LAMBDA(std::size_t k) {
        Export& entry = v.generation[k];
        const Source& source = v.cells[entry.cell];
        entry.first_child = first_of_next + v.offsets[k];
        for (LocalIndex c = 0; c < contents(entry, source, Source::Kind::branch); ++c) {
          v.next[v.offsets[k] + c] = {entry.rank, source.first + c, false, 0};
        }
      });
}

void CollectExports::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.generation.size(), SPARSEC_LAMBDA(std::size_t k) {
        v.all[first + k] = v.generation[k];
        v.keys[first + k] = v.generation[k].rank;
        v.order[first + k] = first + k;
      });
}

void PlaceExports::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.bodies.size(), SPARSEC_LAMBDA(std::size_t j) {
        v.bodies[j] = 0;
        if (j == v.order.size()) return;
        const Export entry = v.all[v.order[j]];
        v.places[v.order[j]] = j;
        v.bodies[j] = contents(entry, v.cells[entry.cell], Source::Kind::leaf);
      });
}

void PackExports::run(const Backend& backend, Views v) const {
  for_each_heavy(
      backend, v.order.size(), SPARSEC_LAMBDA(std::size_t j) {
        const Export entry = v.all[v.order[j]];
        const LocalIndex start = v.rank_starts[entry.rank];
        Source source = v.own.cells[entry.cell];
        if (!entry.opened) {
          source.kind = Source::Kind::closed;
        } else if (source.kind == Source::Kind::branch) {
          source.first = v.places[entry.first_child] - start;
        } else {
          for (LocalIndex i = 0; i < source.count; ++i) {
            v.bodies[v.body_places[j] + i] = v.own.bodies[source.first + i];
          }
          source.first = v.body_places[j] - v.body_places[start];
        }
        v.cells[j] = source;
        for (std::size_t n = 0; n < moments_length; ++n) {
          v.moments[j * moments_length + n] = v.own.moments[entry.cell * moments_length + n];
        }
      });
}

void JoinImports::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.cells.size(), SPARSEC_LAMBDA(std::size_t j) {
        const std::size_t rank = count_below(v.cell_starts, static_cast<LocalIndex>(j + 1)) - 1;
        Source& source = v.cells[j];
        source.first += (source.kind == Source::Kind::leaf ? v.body_starts : v.cell_starts)[rank];
      });
}

}  // namespace sparsec::kernels
