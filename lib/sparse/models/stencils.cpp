#include "sparse/models/stencils.hpp"

#include <string_view>

namespace sparsec {

namespace {

void require(bool holds, std::string_view parameter, double value, std::string_view range) {
  if (!holds || !std::isfinite(value)) {
    throw input_error("matrix.{} is {}; it must be {}", parameter, value, range);
  }
}

/// A point and its 26 neighbours, in the order of their numbers.
std::array<GridOffset, 27> cube() {
  std::array<GridOffset, 27> offsets{};
  for (int k = 0; k < 27; ++k) offsets[k] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
  return offsets;
}

/// The weights of the neighbours before and after a point along one axis.
struct Arm {
  double before = -1;
  double after = -1;
};

/// Seven points, whose weights add up to `sum`.
Stencil star(Arm x, Arm y, Arm z, Complex sum = 0) {
  const Complex centre = sum - (x.before + x.after + y.before + y.after + z.before + z.after);
  return {{{{0, 0, -1}, 0, z.before},
           {{0, -1, 0}, 0, y.before},
           {{-1, 0, 0}, 0, x.before},
           {{0, 0, 0}, 0, centre},
           {{1, 0, 0}, 0, x.after},
           {{0, 1, 0}, 0, y.after},
           {{0, 0, 1}, 0, z.after}}};
}

/// The integral of the product of two hat functions on a line, `step` apart, or of their slopes.
double hat_integral(int step, bool first_slope, bool second_slope) {
  if (first_slope && second_slope) return step == 0 ? 2 : -1;
  if (first_slope) return -step / 2.0;
  if (second_slope) return step / 2.0;
  return step == 0 ? 2.0 / 3 : 1.0 / 6;
}

/// The integral of d(phi)/dx_i d(psi)/dx_j, for the trilinear shape functions of a point and of
/// its neighbour. Each is a product of three hats. It is symmetric in i and j.
double gradient_integral(const GridOffset& offset, int i, int j) {
  double product = 1;
  for (int axis = 0; axis < 3; ++axis) product *= hat_integral(offset[axis], axis == i, axis == j);
  return product;
}

}  // namespace

Stencil poisson_stencil(const Model& /*model*/) { return star({}, {}, {}); }

Stencil poisson27_stencil(const Model& /*model*/) {
  Stencil stencil(1);
  for (const GridOffset& offset : cube()) {
    stencil[0].push_back({offset, 0, offset == GridOffset{} ? 26.0 : -1.0});
  }
  return stencil;
}

Stencil anisotropic_stencil(const Model& model) {
  require(model.anisotropy > 0, "anisotropy", model.anisotropy, "above 0");
  return star({-model.anisotropy, -model.anisotropy}, {}, {});
}

Stencil convection_stencil(const Model& model) {
  require(model.peclet >= 0, "peclet", model.peclet, "0 or more");
  const Arm upwind{-1 - model.peclet, -1};
  return star(upwind, upwind, upwind);
}

Stencil elasticity_stencil(const Model& model) {
  const double nu = model.poisson_ratio;
  require(nu > -1 && nu < 0.5, "poisson_ratio", nu, "above -1 and below 0.5");
  const double lambda = nu / ((1 + nu) * (1 - 2 * nu));
  const double mu = 1 / (2 * (1 + nu));

  Stencil stencil(3);
  for (const GridOffset& offset : cube()) {
    double laplacian = 0;
    for (int i = 0; i < 3; ++i) laplacian += gradient_integral(offset, i, i);
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        const double shear = i == j ? mu * laplacian : 0;
        stencil[i].push_back({offset, j, (lambda + mu) * gradient_integral(offset, i, j) + shear});
      }
    }
  }
  return stencil;
}

Stencil helmholtz_stencil(const Model& model) {
  require(model.wavenumber >= 0, "wavenumber", model.wavenumber, "0 or more");
  require(model.damping >= 0, "damping", model.damping, "0 or more");
  return star({}, {}, {}, -model.wavenumber * model.wavenumber * Complex{1, model.damping});
}

}  // namespace sparsec
