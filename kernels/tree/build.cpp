#include "kernels/tree/build.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"
#include "kernels/tree/box.hpp"

namespace sparsec::kernels {
namespace {

/// Sums offsets from the first mass, so that masses at one point have exactly that centre.
struct MassCentre {
  Vec3 anchor{};
  Vec3 moment{};
  double mass = 0;

  SPARSEC_PORTABLE void add(Vec3 position, double more) {
    if (mass == 0) anchor = position;
    moment += more * (position - anchor);
    mass += more;
  }
  SPARSEC_PORTABLE Vec3 position() const { return mass > 0 ? anchor + 1 / mass * moment : anchor; }
};

SPARSEC_PORTABLE void set_spread(Source& source, double second_moment) {
  const double rms = source.mass > 0 ? std::sqrt(second_moment / source.mass) : 0;
  source.spread = static_cast<float>(rms * per_radius(source.sphere));
}

SPARSEC_PORTABLE void set_box(Target& target, const Box& box) {
  // Rounded up: the box must hold its particles, and with an escaper one digit spans a cluster.
  const Vec3 widths = (1 + 0x1p-22) * per_radius(target.sphere) * box.half_widths();
  target.half_widths = {static_cast<float>(widths.x), static_cast<float>(widths.y),
                        static_cast<float>(widths.z)};
}

SPARSEC_PORTABLE void describe_leaf(const DescribeLeaves& kernel, const DescribeLeaves::Views& v,
                                    std::size_t leaf) {
  const Node node = v.nodes[leaf];
  const std::uint8_t softening = kernel.classes.of_type[v.labels[node.first].type];
  Source source{.bodies = node.end - node.first,
                .first = node.first,
                .count = node.end - node.first,
                .classes = {softening, softening},
                .kind = Source::Kind::leaf};
  Target target{.classes = source.classes};

  MassCentre centre;
  Box box = Box::none();
  double least_scale = HUGE_VAL;

  for (LocalIndex i = node.first; i < node.end; ++i) {
    const Body body = v.bodies[i];
    centre.add(body.position, body.mass);
    if (v.labels[i].dormant) continue;
    box = joined(box, {body.position, body.position});
    ++target.bodies;
    least_scale = std::fmin(least_scale, kernel.scale.of(v.fields[i]));
    v.fields[i] = {};
  }
  source.mass = centre.mass;
  source.sphere.centre = centre.position();
  target.sphere.centre = target.bodies > 0 ? box.centre() : source.sphere.centre;
  target.allowance = kernel.tolerance == HUGE_VAL
                         ? HUGE_VAL
                         : kernel.tolerance * least_scale / kernel.gravitational_constant;

  double source_square = 0;
  double target_square = 0;
  double second_moment = 0;
  for (LocalIndex i = node.first; i < node.end; ++i) {
    const Body body = v.bodies[i];
    const double square = squared_distance(body.position, source.sphere.centre);
    second_moment += body.mass * square;
    if (body.mass > 0) source_square = std::max(source_square, square);
    if (v.labels[i].dormant) continue;
    target_square = std::max(target_square, squared_distance(body.position, target.sphere.centre));
  }
  source.sphere.radius = std::sqrt(source_square);
  target.sphere.radius = std::sqrt(target_square);
  set_spread(source, second_moment);
  if (target.bodies > 0) set_box(target, box);
  v.sources[leaf] = source;
  v.targets[leaf] = target;
}

SPARSEC_PORTABLE Source join_sources(In<Source> children, LocalIndex first) {
  if (children.size() == 1) return children[0];
  Source source{.first = first,
                .count = static_cast<LocalIndex>(children.size()),
                .classes = children[0].classes,
                .kind = Source::Kind::branch};
  MassCentre centre;
  for (const Source& child : children) {
    centre.add(child.sphere.centre, child.mass);
    source.bodies += child.bodies;
    source.classes = joined(source.classes, child.classes);
  }
  source.mass = centre.mass;
  source.sphere.centre = centre.position();

  double second_moment = 0;
  for (const Source& child : children) {
    if (child.mass == 0) continue;
    const double square = squared_distance(child.sphere.centre, source.sphere.centre);
    const double rms = child.spread * child.sphere.radius;
    second_moment += child.mass * (square + rms * rms);
    source.sphere.radius = std::max(source.sphere.radius, std::sqrt(square) + child.sphere.radius);
  }
  set_spread(source, second_moment);
  return source;
}

SPARSEC_PORTABLE Target join_targets(In<Target> children) {
  Target target{.allowance = HUGE_VAL};
  Box box = Box::none();
  for (const Target& child : children) {
    if (child.bodies == 0) continue;
    const Vec3 centre = child.sphere.centre;
    box = joined(box, {centre - child.half_box(), centre + child.half_box()});
    target.allowance = std::min(target.allowance, child.allowance);
    target.classes = target.bodies == 0 ? child.classes : joined(target.classes, child.classes);
    target.bodies += child.bodies;
  }
  if (target.bodies == 0) return target;

  target.sphere.centre = box.centre();
  for (const Target& child : children) {
    if (child.bodies == 0) continue;
    const double farthest = norm(child.sphere.centre - box.centre()) + child.sphere.radius;
    target.sphere.radius = std::max(target.sphere.radius, farthest);
  }
  target.sphere.radius = std::min(target.sphere.radius, norm(box.half_widths()));
  set_box(target, box);
  return target;
}

}  // namespace

void FlagLeaves::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.flags.size(),
      SPARSEC_LAMBDA(std::size_t i) { v.flags[i] = v.heights[i] > 0 ? 1 : 0; });
}

void FlagCells::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.leaf_starts.size(), SPARSEC_LAMBDA(std::size_t leaf) {
        int height = v.heights[v.leaf_starts[leaf]];
        for (std::size_t at = leaf; at < v.flags.size(); at += v.leaf_starts.size()) {
          v.flags[at] = height-- > 0 ? 1 : 0;
        }
      });
}

void FindPlanes::run(const Backend& backend, Views v) const {
  const std::size_t leaves = v.numbers.size() / v.planes.size();
  for_each(
      backend, v.planes.size(), SPARSEC_LAMBDA(std::size_t k) {
        const LocalIndex first = v.numbers[k * leaves];
        v.planes[k] = {first, k + 1 < v.planes.size() ? v.numbers[(k + 1) * leaves] - first : 1};
      });
}

void LinkNodes::run(const Backend& backend, Views v) const {
  const std::size_t leaves = v.leaf_starts.size();
  for_each(
      backend, leaves, SPARSEC_LAMBDA(std::size_t leaf) {
        LocalIndex first = v.leaf_starts[leaf];
        for (std::size_t k = 0, at = leaf; k < v.planes.size() && v.flags[at] != 0;
             ++k, at += leaves) {
          const LocalIndex cell = v.numbers[at];
          const std::size_t above = at + leaves;
          v.nodes[cell].first = first;
          v.nodes[cell].parent =
              above < v.flags.size() ? v.numbers[above] + v.flags[above] - 1 : cell;
          // Each cell ends the one before it, and a plane's first cell ends its last.
          if (leaf > 0) {
            v.nodes[cell - 1].end = first;
          } else {
            v.nodes[cell + v.planes[k].count - 1].end = k == 0 ? particles : cell;
          }
          first = cell;
        }
      });
}

void DescribeLeaves::run(const Backend& backend, Views v) const {
  for_each_heavy(
      backend, leaves, SPARSEC_LAMBDA(std::size_t leaf) { describe_leaf(*this, v, leaf); });
}

void DescribeBranches::run(const Backend& backend, Views v) const {
  for_each_heavy(
      backend, plane.count, SPARSEC_LAMBDA(std::size_t k) {
        const std::size_t cell = plane.first + k;
        const Node node = v.nodes[cell];
        const LocalIndex count = node.end - node.first;
        v.sources[cell] = join_sources(v.sources.subspan(node.first, count), node.first);
        v.targets[cell] = join_targets(v.targets.subspan(node.first, count));
      });
}

}  // namespace sparsec::kernels
