#include "sparse/amg/coarsest.hpp"

#include <limits>

#include "kernels/amg/dense.hpp"
#include "sparse/amg/algebra.hpp"

namespace sparsec::amg {

template <class V>
DeviceRows<V> dense_inverse(const Team& team, const DeviceRows<V>& matrix, double growth) {
  using Wide = WideOf<V>;
  Queue& queue = team.queue;
  const std::size_t rows = matrix.csr.rows();
  const std::size_t size = rows == 0 ? 0 : matrix.columns.partition.total();
  // A null pivot collects the errors of all entries. Beyond the limit, its inverse does no harm.
  constexpr double most_noise = 3e-4;
  const double noise =
      std::min(most_noise, 16 * std::numeric_limits<RealOf<V>>::epsilon() * size * growth);
  std::vector<GlobalIndex> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  Columns all(team.comm, matrix.columns.partition, numbers);
  const DeviceRows<V> whole = with_halo_rows(team, all, matrix);

  Buffer<Wide> dense(size * size);
  Buffer<Wide> next(size * size);
  queue.submit(kernels::Clear<Wide>{}, write(dense));
  queue.submit(kernels::ScatterDense<V>{}, whole.csr.view(), read_write(dense));
  // In the same order on all ranks, so that they ground a singular matrix alike.
  for (const GlobalIndex pivot : numbers) {
    queue.submit(kernels::EliminateDense<Wide>{size, all.local(pivot), noise}, read(dense),
                 write(next));
    std::swap(dense, next);
  }
  CsrArrays<V> inverse{Buffer<LocalIndex>(rows + 1), Buffer<LocalIndex>(rows * size),
                       Buffer<V>(rows * size)};
  queue.submit(kernels::CompressDense<V>{static_cast<LocalIndex>(size)}, read(dense),
               write(inverse.starts), write(inverse.columns), write(inverse.values));
  return {std::move(all), std::move(inverse)};
}

#define SPARSEC_INSTANTIATE(V) \
  template DeviceRows<V> dense_inverse(const Team&, const DeviceRows<V>&, double);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::amg
