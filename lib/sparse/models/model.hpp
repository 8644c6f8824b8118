// Matrices that are built in: differential operators on a grid with Dirichlet walls.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sparse/dense_rows.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// Points along x, y and z. They are numbered with x fastest.
using Grid = std::array<GlobalIndex, 3>;

/// The spacing is 1, and the walls stand one spacing outside the grid. Each parameter belongs to
/// one model; the others ignore it.
struct Model {
  std::string name;
  Grid grid;
  double anisotropy = 1000;    ///< anisotropic: diffusion along x over that along y and z; above 0
  double peclet = 1;           ///< convection: the cell Peclet number along each axis; 0 or more
  double poisson_ratio = 0.3;  ///< elasticity: above -1 and below 0.5
  double wavenumber = 0.625;   ///< helmholtz: times the spacing, so 10 points a wave; 0 or more
  double damping = 0.1;        ///< helmholtz: k^2 becomes k^2 (1 + i damping); 0 or more
};

std::vector<std::string_view> matrix_model_names();

/// What is known of a model without building it. Doubles, which a wild grid cannot overflow.
struct ModelOutline {
  double rows;
  double nonzeros;
  bool complex;
  int block_size;  ///< unknowns per grid point
};

/// Refuses an unknown name, and a parameter outside its range.
ModelOutline outline_of(const Model& model);

/// x, y and z of each point, from 0. The points are split evenly.
DenseRows<double> grid_points(const Communicator& comm, const Grid& grid);

/// The lowest sine mode of the grid, in every unknown. The rows are split evenly.
template <class T>
DenseRows<T> sine_mode(const Communicator& comm, const Model& model);

/// The rows are split evenly. T must be Complex if the model is.
template <class T>
MatrixRows<T> model_matrix(const Communicator& comm, const Model& model);

}  // namespace sparsec
