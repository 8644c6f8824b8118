#include "sparse/preconditioners/jacobi.hpp"

#include <cmath>

namespace sparsec {

template <class T>
std::vector<RealOf<T>> inverse_diagonal(const MatrixRows<T>& matrix) {
  std::vector<RealOf<T>> inverse(matrix.size());
  for_each_row(matrix.size(), [&](std::size_t row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      if (matrix.columns[entry] == matrix.global_row(row)) {
        inverse[row] = 1 / std::abs(matrix.values[entry]);
      }
    }
  });
  return inverse;
}

template std::vector<float> inverse_diagonal(const MatrixRows<float>&);
template std::vector<double> inverse_diagonal(const MatrixRows<double>&);

}  // namespace sparsec
