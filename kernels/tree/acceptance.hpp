// Whether an expansion is good enough for a pair of cells, and what to do if it is not.
#pragma once

#include <cmath>

#include "kernels/context.hpp"
#include "kernels/tree/cells.hpp"

namespace sparsec::kernels {

constexpr double spline_radius_per_softening = 2.8;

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
  int order;  ///< 4 or more
  /// The sum of the radii over the distance must be less than this. Beyond 1 the series diverges.
  double widest_angle;
  /// A source with fewer particles is cheaper to sum than to expand at each particle.
  LocalIndex least_bodies_for_points;

  enum class Distance { exact, at_least };

  /// For a target of this radius, whose centre is sqrt(square) from the source's.
  SPARSEC_PORTABLE bool accepts(const Source& source, const Target& target, double radius,
                                double square, Distance known = Distance::exact) const {
    const ClassRange range = paired(source.classes, target.classes);
    const double softening = classes.lengths[range.least];
    square += expansion_floor(classes.kernel, softening);
    const double per_distance = inverse_root(square);
    const double distance = square * per_distance;
    const double radii = source.sphere.radius + radius;
    if (!(radii < widest_angle * distance)) return false;

    // The terms left out fall like a geometric series. Most of the mass is well inside the radius;
    // going by its spread alone saves a twentieth of the work, but triples the worst errors.
    const double reach = radius + source.sphere.radius * (0.3 + 0.7 * source.spread);
    const double gap = distance - radii;
    const double angle = reach * per_distance;
    double error = angle * angle * (angle * angle);
    for (int n = 4; n < order; ++n) error *= angle;

    if (classes.kernel == SofteningKernel::spline && softening > 0) {
      error = spline_error(error, softening, distance, radii, known);
    }
    if (range.least != range.greatest) error += mismatch(range, gap);
    return source.mass * error <= target.allowance * gap * gap;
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
    least = std::min(least, dot(body.position - point, body.position - point));
  }
  return least;
}

/// `bodies` are the target's if it is a leaf, and else none.
SPARSEC_PORTABLE Verdict judge(const Acceptance& acceptance, const Source& source,
                               const Target& target, In<Body> bodies) {
  if (source.mass == 0) return Verdict::ignore;
  const Vec3 offset = source.sphere.centre - target.sphere.centre;
  const double square = dot(offset, offset);
  // Softening would let a lone heavy body act on itself, and its own potential drown the rest.
  const double radii = source.sphere.radius + target.sphere.radius;
  const bool may_be_itself = source.kind == Source::Kind::leaf && square <= radii * radii;
  if (!may_be_itself && acceptance.accepts(source, target, target.sphere.radius, square)) {
    return Verdict::far;
  }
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

}  // namespace sparsec::kernels
