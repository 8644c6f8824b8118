#include "sparse/solver/host_residuals.hpp"

#include <complex>

#include "sparse/column_numbers.hpp"

namespace sparsec {
namespace {

long double widen(double value) { return value; }
std::complex<long double> widen(Complex value) { return {value.re, value.im}; }

double narrow(long double value) { return static_cast<double>(value); }
Complex narrow(std::complex<long double> value) {
  return {narrow(value.real()), narrow(value.imag())};
}

}  // namespace

template <class T>
HostResiduals<T> host_residuals(const Communicator& comm, const MatrixRows<T>& matrix,
                                const DenseRows<T>& x, const DenseRows<T>& b) {
  HostResiduals<T> residuals{b, b};
  ColumnNumbers<T> x_at(comm, matrix);
  std::vector<T> own(matrix.size());
  for (std::size_t k = 0; k < b.width; ++k) {
    for (std::size_t row = 0; row < own.size(); ++row) own[row] = x(row, k);
    x_at.spread(own);
    for_each_row(matrix.size(), [&](std::size_t row) {
      WideOf<T> sum = 0;
      auto rest = widen(b(row, k));
      for (const std::size_t entry : matrix.entries_of(row)) {
        const WideOf<T> factor = x_at[matrix.columns[entry]];
        sum += matrix.values[entry] * factor;
        rest -= widen(matrix.values[entry]) * widen(factor);
      }
      residuals.plain(row, k) = static_cast<T>(b(row, k) - sum);
      residuals.precise(row, k) = static_cast<T>(narrow(rest));
    });
  }
  return residuals;
}

#define SPARSEC_INSTANTIATE(T)                                                        \
  template HostResiduals<T> host_residuals(const Communicator&, const MatrixRows<T>&, \
                                           const DenseRows<T>&, const DenseRows<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
