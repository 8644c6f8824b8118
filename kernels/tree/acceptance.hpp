// Whether an expansion is good enough for a pair of cells, and what to do if it is not.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/context.hpp"
#include "kernels/tree/cells.hpp"

namespace sparsec::kernels {

/// Expansions of the spline soften r by this share of the softening, only to keep r = 0 finite.
constexpr double spline_floor = 1e-6;

/// What expansions add to r^2.
SPARSEC_PORTABLE double expansion_floor(SofteningKernel kernel, double softening) {
  return (kernel == SofteningKernel::plummer ? 1 : spline_floor * spline_floor) * softening *
         softening;
}

/// A pair is accepted if its estimated error is within the target's allowance (Dehnen 2014).
struct Acceptance {
  SofteningClasses classes;
  int order;  ///< from 4 to 7
  /// The sum of the radii over the distance must be less than this. Beyond 1 the series diverges.
  double widest_angle;
  /// A source with fewer particles is cheaper to sum than to expand at each particle.
  LocalIndex least_bodies_for_points;

  enum class Distance { exact, at_least };

  /// All that the estimate needs to know of a pair.
  struct Geometry {
    double square;  ///< of the distance between the centres, with the expansion's floor
    double radii;
    double reach;  ///< the radii, with the source's drawn in towards the bulk of its mass
  };

  struct Estimate {
    double distance;
    double gap;
    double error;  ///< in units of mass / gap^2
    bool converges;

    SPARSEC_PORTABLE bool is_within(double allowance, double mass) const {
      const bool is_small = mass * error <= allowance * gap * gap;
      return converges && is_small;
    }
  };

  /// For a target of this radius, whose centre is sqrt(square) from the source's.
  SPARSEC_PORTABLE Geometry geometry(const Source& source, double softening, double radius,
                                     double square) const {
    // Going by the spread alone saves a twentieth of the work, but triples the worst errors.
    return {square + expansion_floor(classes.kernel, softening), radius + source.sphere.radius,
            radius + source.sphere.radius * (0.3 + 0.7 * source.spread)};
  }

  /// For Plummer's law with one softening. The terms left out fall like a geometric series.
  SPARSEC_PORTABLE Estimate estimate(const Geometry& pair) const {
    const double per_distance = inverse_root(pair.square);
    const double distance = pair.square * per_distance;
    const double angle = pair.reach * per_distance;
    const double squared = angle * angle;
    const double power =
        squared * squared * (order % 2 == 1 ? angle : 1) * (order > 5 ? squared : 1);
    return {distance, distance - pair.radii, power, pair.radii < widest_angle * distance};
  }

  SPARSEC_PORTABLE bool accepts(const Source& source, const Target& target, double radius,
                                double square, Distance known = Distance::exact) const {
    const ClassRange range = paired(source.classes, target.classes);
    const double softening = classes.lengths[range.least];
    const Geometry pair = geometry(source, softening, radius, square);
    Estimate found = estimate(pair);
    if (!found.converges) return false;
    if (classes.kernel == SofteningKernel::spline && softening > 0) {
      found.error = spline_error(found.error, softening, found.distance, pair.radii, known);
    }
    if (range.least != range.greatest) found.error += mismatch(range, found.gap);
    return found.is_within(target.allowance, source.mass);
  }

 private:
  /// Twenty bits are plenty for an estimate.
  SPARSEC_PORTABLE static double inverse_root(double x) {
#ifdef __CUDA_ARCH__
    asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
#else
    return 1 / std::sqrt(x);
#endif
  }

  /// Errors are in units of mass / gap^2. The spline is smoother than 1 / r deep inside. Where
  /// pairs lie x h beyond a joint, the next piece's force differs by 16 x^4 or 64 x^4 m / h^2.
  SPARSEC_PORTABLE static double spline_error(double newtonian, double softening, double distance,
                                              double radii, Distance known) {
    const double gap = distance - radii;
    const double h = spline_radius_per_softening * softening;
    if (gap >= h) return newtonian;
    const auto beyond = [&](double joint) {
      const double clearance =
          known == Distance::exact ? std::abs(distance - joint) : std::max(distance - joint, 0.0);
      const double x = std::max(radii - clearance, 0.0) / h;
      return x * x * x * x;
    };
    const double u = distance / h;
    const double damping = known == Distance::exact ? std::min(1.0, 16 * u * u * u) : 1;
    const double span = known == Distance::exact ? gap / h : 1;
    return newtonian * damping + (16 * beyond(h) + 64 * beyond(h / 2)) * span * span;
  }

  /// The expansion uses the least softening for all pairs, which are at least `nearest` apart.
  SPARSEC_PORTABLE double mismatch(ClassRange range, double nearest) const {
    const double least = classes.lengths[range.least];
    const double greatest = classes.lengths[range.greatest];
    if (classes.kernel == SofteningKernel::spline) {
      return nearest >= spline_radius_per_softening * greatest ? 0 : 1;
    }
    return 1.5 * (greatest * greatest - least * least) / (nearest * nearest);
  }
};

/// The first three are also the order of a cell's lists.
enum class Verdict {
  far,     ///< add the source's multipoles to the target's local expansion
  near,    ///< sum all pairs, if the target is a leaf; else leave it to the children
  points,  ///< evaluate the multipoles at each particle of a leaf that is too wide to expand in
  open,    ///< judge the source's children
  ignore,
};

SPARSEC_PORTABLE double least_squared_distance(In<Body> bodies, Vec3 point) {
  double least = HUGE_VAL;
  for (const Body& body : bodies) {
    least = std::min(least, squared_distance(body.position, point));
  }
  return least;
}

/// For a source that is not far. `bodies` are the target's if it is a leaf, and else none.
SPARSEC_PORTABLE Verdict judge_rejected(const Acceptance& acceptance, const Source& source,
                                        const Target& target, In<Body> bodies) {
  const bool is_larger = source.sphere.radius >= target.sphere.radius;
  if (bodies.empty()) {
    return source.kind == Source::Kind::branch && is_larger ? Verdict::open : Verdict::near;
  }
  if (source.kind == Source::Kind::leaf) return Verdict::near;
  if (source.kind == Source::Kind::closed) return Verdict::points;
  // Opening a small source would not help: its parts' errors in a wide target would add up.
  const bool suits_points =
      !is_larger && source.bodies >= acceptance.least_bodies_for_points &&
      acceptance.accepts(source, target, 0, least_squared_distance(bodies, source.sphere.centre),
                         Acceptance::Distance::at_least);
  return suits_points ? Verdict::points : Verdict::open;
}

SPARSEC_PORTABLE Verdict judge(const Acceptance& acceptance, const Source& source,
                               const Target& target, In<Body> bodies) {
  if (source.mass == 0) return Verdict::ignore;
  const double square = squared_distance(source.sphere.centre, target.sphere.centre);
  // Softening would let a lone heavy body act on itself, and its own potential drown the rest.
  const double radii = source.sphere.radius + target.sphere.radius;
  const bool may_be_itself = source.kind == Source::Kind::leaf && square <= radii * radii;
  return !may_be_itself && acceptance.accepts(source, target, target.sphere.radius, square)
             ? Verdict::far
             : judge_rejected(acceptance, source, target, bodies);
}

}  // namespace sparsec::kernels
