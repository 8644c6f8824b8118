// Matrices that are built in: differential operators on a grid with Dirichlet walls.
#pragma once

#include <array>
#include <string>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// Points along x, y and z. They are numbered with x fastest.
using Grid = std::array<GlobalIndex, 3>;

struct Model {
  std::string name;
  Grid grid;
};

/// What is known of a model without building it. Doubles, which a wild grid cannot overflow.
struct ModelOutline {
  double rows;
  double nonzeros;
  bool complex;
  int block_size;  ///< unknowns per grid point
};

ModelOutline outline_of(const Model& model);

/// The rows are split evenly. T must be Complex if the model is.
template <class T>
MatrixRows<T> model_matrix(const Communicator& comm, const Model& model);

}  // namespace sparsec
