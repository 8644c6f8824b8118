#include "nbody/models/softening.hpp"

namespace sparsec {

double SofteningCloud::mass_within(double radius) const {
  if (kernel == SofteningKernel::plummer) return std::pow(radius / std::hypot(radius, length), 3);
  if (kernel == SofteningKernel::additive) return std::pow(radius / (radius + length), 3);
  const double u = radius / (spline_radius_per_softening * length);
  if (u >= 1) return 1;
  if (u < 0.5) return u * u * u * (32.0 / 3 + u * u * (32 * u - 38.4));
  return u * u * u * (64.0 / 3 + u * (u * (38.4 - 32.0 / 3 * u) - 48)) - 1.0 / 15;
}

double SofteningCloud::share_of_gaussian(double t) const {
  const double x = t * length;
  if (kernel == SofteningKernel::plummer) return std::exp(-x * x);
  // The spline's cloud is a Gaussian to a few percent, and that keeps just the terms wider than it.
  if (kernel == SofteningKernel::spline) return 1 / (1 + std::pow(x / 0.9, 16));
  const auto term = [&](double y) { return 2 * y * (1 - x * y) * std::exp(-y * (y + 2 * x)); };
  return integral_of(term, 0, 10 / (2 + x), 16);
}

SpherePull::SpherePull(Sphere sphere, const SofteningCloud& cloud) : sphere_(std::move(sphere)) {
  if (cloud.length < 1e-6) return;
  CubicTable table{.first = std::log(1e-3 * std::min(cloud.length, 1.0)), .step = 0.2};
  const double last = std::log(1e4 * std::max(cloud.length, 1.0));
  for (int node = 0; table.node(node) < last; ++node) {
    const double r = std::exp(table.node(node));
    // Deep within the cloud the pull is harmonic, and its terms would cancel to rounding errors.
    const double probe = std::max(r, 1e-3 * cloud.length);
    table.values.push_back(std::log(r / probe * on_cloud(probe, cloud) / newtonian(r)));
  }
  table.slopes = {table.chord(0)};
  for (std::size_t i = 1; i + 1 < table.values.size(); ++i) {
    table.slopes.push_back((table.chord(i - 1) + table.chord(i)) / 2);
  }
  table.slopes.push_back(0);
  log_weakening_ = std::move(table);
}

double SpherePull::on_shell(double distance, double shell_radius) const {
  const double r = distance;
  const double s = shell_radius;
  const auto ring = [&](double log_d) {
    const double d = std::exp(log_d);
    return d * newtonian(d) * (r * r + (d - s) * (d + s));
  };
  return integral_of(ring, std::log(std::abs(r - s)), std::log(r + s), 2) / (4 * r * r * s);
}

/// The pull on a shell drops where it comes to enclose the centre, so two shells meet there.
double SpherePull::on_cloud(double distance, const SofteningCloud& cloud) const {
  constexpr double step = 0.125;
  const double outermost = 100 * std::max(distance, cloud.length);
  const double innermost = 0.02 * std::min(distance, cloud.length);
  double pull = 0;
  double inner_mass = 0;
  for (auto k = static_cast<int>(std::log(innermost / distance) / step);; ++k) {
    const double outer = distance * std::exp(k * step);
    const double mass = cloud.mass_within(outer);
    pull += (mass - inner_mass) * on_shell(distance, outer * std::exp(-step / 2));
    if (outer > outermost || mass > 1 - 1e-6) return pull;
    inner_mass = mass;
  }
}

}  // namespace sparsec
