#include "sparse/krylov/condition.hpp"

#include <cmath>
#include <cstddef>

namespace sparsec {
namespace {

/// By Sturm's count. The Lanczos matrix is L D L^T with D = 1/alpha and L^2 = beta; working on
/// those factors keeps small eigenvalues accurate.
std::size_t eigenvalues_below(double shift, std::span<const CgCoefficients> coefficients) {
  std::size_t count = 0;
  double carried = -shift;
  for (const auto& [alpha, beta] : coefficients) {
    const double d = 1 / std::abs(alpha);
    const double pivot = d + carried == 0 ? -0x1p-52 * d : d + carried;
    if (pivot < 0) ++count;
    carried = d * beta * (carried / pivot) - shift;
  }
  return count;
}

/// By bisection on its logarithm.
double log_eigenvalue(std::size_t index, std::span<const CgCoefficients> coefficients) {
  double low = -600;
  double high = 600;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (eigenvalues_below(std::exp(middle), coefficients) > index ? high : low) = middle;
  }
  return low;
}

}  // namespace

double estimate_largest_eigenvalue(std::span<const CgCoefficients> coefficients) {
  return std::exp(log_eigenvalue(coefficients.size() - 1, coefficients));
}

double estimate_condition(std::span<const CgCoefficients> coefficients) {
  return std::exp(log_eigenvalue(coefficients.size() - 1, coefficients) -
                  log_eigenvalue(0, coefficients));
}

}  // namespace sparsec
