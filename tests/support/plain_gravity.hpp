// The oracle for gravity: a plain double loop over textbook formulas.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include "kernels/gravity/body.hpp"

namespace sparsec::test {

/// The acceleration per unit of mass and of offset, and the potential per unit of mass.
inline std::pair<double, double> plain_law(const ForceLaw& law, double r) {
  const double eps = law.softening;
  if (law.kernel == SofteningKernel::plummer) {
    const double soft = std::sqrt(r * r + eps * eps);
    return {1 / (soft * soft * soft), -1 / soft};
  }
  if (law.kernel == SofteningKernel::additive) {
    const double soft = r + eps;
    return {1 / (soft * soft * soft), eps / (2 * soft * soft) - 1 / soft};
  }
  const double h = 2.8 * eps;
  if (r >= h) return {1 / (r * r * r), -1 / r};
  const double u = r / h;
  const auto power = [&](int n) { return std::pow(u, n); };
  if (u < 0.5) {
    return {(32.0 / 3 - 192.0 / 5 * power(2) + 32 * power(3)) / (h * h * h),
            (16.0 / 3 * power(2) - 48.0 / 5 * power(4) + 32.0 / 5 * power(5) - 14.0 / 5) / h};
  }
  return {(64.0 / 3 - 48 * u + 192.0 / 5 * power(2) - 32.0 / 3 * power(3) - 1 / (15 * power(3))) /
              (h * h * h),
          (1 / (15 * u) + 32.0 / 3 * power(2) - 16 * power(3) + 48.0 / 5 * power(4) -
           32.0 / 15 * power(5) - 16.0 / 5) /
              h};
}

inline Field plain_field(std::span<const Body> bodies, std::size_t i, const ForceLaw& law) {
  Field field{};
  for (std::size_t j = 0; j < bodies.size(); ++j) {
    if (j == i) continue;
    const Vec3 offset = bodies[j].position - bodies[i].position;
    const auto [force, potential] = plain_law(law, norm(offset));
    field.acceleration += law.gravitational_constant * bodies[j].mass * force * offset;
    field.potential += law.gravitational_constant * bodies[j].mass * potential;
  }
  return field;
}

/// A Gaussian cloud with unequal masses.
inline std::vector<Body> random_bodies(std::size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> coordinate;
  std::uniform_real_distribution<double> mass(0.1, 2);
  std::vector<Body> bodies(count);
  for (Body& body : bodies) {
    body = {{coordinate(random), coordinate(random), coordinate(random)}, mass(random)};
  }
  return bodies;
}

/// Infinite for a difference that is not a number, and 0 for none, whatever the size.
inline double relative_error(double difference, double size) {
  if (std::isnan(difference)) return HUGE_VAL;
  return difference == 0 ? 0 : std::abs(difference / size);
}

struct FieldErrors {
  double worst = 0;
  double p99 = 0;
};

/// Per body, the larger relative error of acceleration and potential. Large sets are sampled.
inline FieldErrors compare_with_plain_sum(std::span<const Body> bodies,
                                          std::span<const Field> fields, const ForceLaw& law) {
  const std::size_t spacing = 1 + bodies.size() / 500;
  std::vector<double> errors{0};
  for (std::size_t i = (bodies.size() - 1) % spacing; i < bodies.size(); i += spacing) {
    const Field exact = plain_field(bodies, i, law);
    errors.push_back(std::max(
        relative_error(norm(fields[i].acceleration - exact.acceleration), norm(exact.acceleration)),
        relative_error(fields[i].potential - exact.potential, exact.potential)));
  }
  std::ranges::sort(errors);
  return {errors.back(), errors[errors.size() * 99 / 100]};
}

inline constexpr std::array all_kernels{SofteningKernel::plummer, SofteningKernel::spline,
                                        SofteningKernel::additive};

}  // namespace sparsec::test
