// The corrector of Makino and Aarseth (1992), in its time-symmetric form, and Aarseth's criterion.
#include <algorithm>

#include "kernels/hermite/substep.hpp"
#include "kernels/particles/external.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

/// The first step knows no higher derivatives, and at rest not even a jerk. So it is far too short,
/// and the next ones double until the criterion holds them.
SPARSEC_PORTABLE double first_step(const Tug& tug, double eta, double dt) {
  if (!is_finite(tug.acceleration) || !is_finite(tug.jerk)) return 0;
  const double cautious = 0x1p-20 * std::abs(dt);
  const double changing =
      0.01 * std::sqrt(eta) * (norm(tug.acceleration) + tug.pulls) / norm(tug.jerk);
  return changing > 0 ? std::fmin(cautious, changing) : cautious;
}

/// About what the rounding of positions does to an acceleration, relative to it. It is capped, so
/// that a pair which is too close to resolve still stalls.
SPARSEC_PORTABLE double rounding_noise(Vec3 position, const Tug& tug) {
  const double size = norm(tug.acceleration);
  const double rate = norm(tug.jerk) / size;
  return std::fmin(0x1p-51 * (1 + norm(position) * rate * rate / size), 1e-7);
}

/// The next step over the last, h, which began with this acceleration and jerk.
SPARSEC_PORTABLE double growth(Vec3 position, Vec3 acceleration, Vec3 jerk, const Tug& end,
                               double h, double eta) {
  // The derivatives of the acceleration at the step's end, each times its power of h.
  const Vec3 fall = acceleration - end.acceleration;
  const double first = norm(h * end.jerk);
  const double second = norm(6 * fall + h * (2 * jerk + 4 * end.jerk));
  const double third = norm(12 * fall + 6 * h * (jerk + end.jerk));
  // Where pulls cancel, all four are rounding errors, and would drive the step down for ever.
  const double size = norm(end.acceleration) + 1e-6 * end.pulls;
  // In a very short step the third is mere noise, and would keep the step from growing.
  const bool is_noise = third < 24 * rounding_noise(position, end) * size;
  const double roughness = (is_noise ? 0 : first * third) + second * second;
  if (roughness == 0) return 2;
  const double ratio = std::sqrt(eta * (size * second + first * first) / roughness);
  return ratio > 2 ? 2 : ratio;  // one that is not a number stays so
}

/// Returns the particle's new level.
SPARSEC_PORTABLE int correct_row(const Correct::Views& v, const Pace& pace, double eta,
                                 std::size_t row, Tug tug) {
  using enum Quantity;
  const Table<double> table{v.table};
  if (!v.external.empty()) {
    const auto [field, rate] = sum_at(v.external, table.vector(predicted_position, row),
                                      table.vector(predicted_velocity, row));
    tug = tug + Tug{field.acceleration, rate, norm(field.acceleration)};
  }
  const double now = pace.next();
  const double h = (now - table(time, row)) * pace.dt;
  const Vec3 r0 = table.vector(position, row);
  const Vec3 v0 = table.vector(velocity, row);
  const Vec3 a0 = table.vector(acceleration, row);
  const Vec3 j0 = table.vector(jerk, row);
  const double step = pace.is_priming ? first_step(tug, eta, pace.dt)
                                      : std::abs(h) * growth(r0, a0, j0, tug, h, eta);
  const int level = std::max(level_for(step / std::abs(pace.dt)), level_at(now));

  const Vec3 v1 = v0 + h / 2 * (a0 + tug.acceleration + h / 6 * (j0 - tug.jerk));
  // Kahan's summation: the energy of a close pair hangs on the last digits of its positions.
  const Vec3 move = h / 2 * (v0 + v1 + h / 6 * (a0 - tug.acceleration)) + table.vector(rest, row);
  table.set(position, row, r0 + move);
  table.set(rest, row, move - (r0 + move - r0));
  table.set(velocity, row, v1);
  table.set(acceleration, row, tug.acceleration);
  table.set(jerk, row, tug.jerk);
  table(time, row) = now;
  table(due, row) = now + length_of_level(level);
  table(wanted, row) = step;
  return level;
}

}  // namespace

void Correct::run(const Backend& backend, Views v) const {
#ifdef __CUDACC__
  const std::size_t most = v.rows.size();
#else
  const std::size_t most = v.count[0];
#endif
  const auto correct_share = SPARSEC_LAMBDA(Share share) {
    const Pace pace = v.pace[0];
    Greatest<int> deepest{};
    for (const std::size_t k : share) {
      if (k >= v.count[0]) break;
      deepest = deepest + Greatest<int>{correct_row(v, pace, eta, v.rows[k], v.tugs[k])};
    }
    return deepest;
  };
  // Those that slept have longer steps than any that may begin now, so they cannot be the deepest.
  const auto move_on = SPARSEC_LAMBDA(Greatest<int> deepest) {
    Pace& pace = v.pace[0];
    if (pace.is_halted()) return;
    pace.move_on(v.count[0]);
    pace.deepest = deepest.value;
    v.count[0] = 0;
  };
  reduce<Greatest<int>>(backend, most, correct_share, move_on);
}

}  // namespace sparsec::kernels
