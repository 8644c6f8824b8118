// Every model has constant coefficients, so one stencil describes its whole matrix.
#pragma once

#include <array>
#include <vector>

#include "sparse/models/model.hpp"

namespace sparsec {

/// Steps along x, y and z to a neighbouring point: each is -1, 0 or 1.
using GridOffset = std::array<int, 3>;

struct Coupling {
  GridOffset offset;
  int unknown;  ///< which of that point's unknowns
  Complex value;
};

/// For each unknown of a point, its row of the matrix far from the walls, by rising column.
using Stencil = std::vector<std::vector<Coupling>>;

/// -Laplace(u) by central differences: 6 and -1.
Stencil poisson_stencil(const Model& model);

/// 26 at the centre and -1 at all other points of the cube around it.
Stencil poisson27_stencil(const Model& model);

/// -(anisotropy u_xx + u_yy + u_zz).
Stencil anisotropic_stencil(const Model& model);

/// -Laplace(u) + peclet (u_x + u_y + u_z), with the first derivatives taken upwind.
Stencil convection_stencil(const Model& model);

/// Linear elasticity with Young's modulus 1, on trilinear cubes. The unknowns are displacements
/// along x, y and z. All 27 blocks are stored in full.
Stencil elasticity_stencil(const Model& model);

/// -Laplace(u) - wavenumber^2 (1 + i damping) u: complex symmetric, not Hermitian.
Stencil helmholtz_stencil(const Model& model);

}  // namespace sparsec
