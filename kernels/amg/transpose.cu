// Entries take their places by atomic counters, in an order that varies from run to run. Each row
// is then put in order on its own.
#include "kernels/amg/transpose.hpp"
#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/scan.hpp"
#include "kernels/sparse/row_loops.hpp"

namespace sparsec::kernels {

template <class V>
void Transpose<V>::run(const Cuda& cuda, Views v) const {
  const CsrPattern& a = v.a.pattern;
  const auto counts = cuda.scratch->take<LocalIndex>(v.starts.size());
  Clear<LocalIndex>{}.run(cuda, {counts});
  for_each(
      cuda, a.columns.size(),
      SPARSEC_LAMBDA(std::size_t entry) { atomicAdd(&counts[a.columns[entry]], 1); });
  ExclusiveScan{}.run(cuda, {counts, v.starts, cuda.scratch->take<LocalIndex>(1)});
  for_each_entry(
      cuda, a, SPARSEC_LAMBDA(std::size_t row, LocalIndex entry) {
        const LocalIndex column = a.columns[entry];
        v.spare[v.starts[column] + atomicSub(&counts[column], 1) - 1] = row;
      });

  const CsrPattern unsorted{v.starts, v.spare};
  const auto place = SPARSEC_LAMBDA(std::size_t column, LocalIndex at) {
    const LocalIndex row = v.spare[at];
    LocalIndex sorted = v.starts[column];
    for (const LocalIndex other : unsorted.columns_of(column)) sorted += other < row ? 1 : 0;
    LocalIndex entry = a.row_starts[row];
    while (a.columns[entry] != column) ++entry;
    v.columns[sorted] = row;
    v.values[sorted] = conjugate(v.a.values[entry]);
  };
  for_each_entry(cuda, unsorted, place);
}

#define SPARSEC_INSTANTIATE(V) template void Transpose<V>::run(const Cuda&, Views) const;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
