#pragma once

#include <optional>
#include <vector>

#include "sparse/matrix_rows.hpp"

namespace sparsec {

struct StepOptions {
  double theta;  ///< 1 is backward Euler, and 1/2 Crank-Nicolson
  double dt;     ///< negative in a backward run
};

/// This rank's rows of the matrices in M u' + A u = b. Their patterns may differ.
template <class T>
struct Dynamics {
  MatrixRows<T> stiffness;            ///< A
  std::optional<MatrixRows<T>> mass;  ///< the identity if absent

  std::vector<MatrixRows<T>*> matrices();

  /// M + weight A. All ranks call it together, and throw if an entry overflows.
  MatrixRows<T> combined(const Communicator& comm, double weight) const;
};

}  // namespace sparsec
