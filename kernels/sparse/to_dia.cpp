#include "kernels/sparse/to_dia.hpp"

#include "kernels/sparse/row_loops.hpp"
#include "kernels/sparse/slices.hpp"

namespace sparsec::kernels {

void FlagDiagonals::run(const Backend& backend, Views v) const {
  const auto flag_row = SPARSEC_LAMBDA(std::size_t row) {
    for (LocalIndex entry = v.csr.row_starts[row]; entry < v.csr.row_starts[row + 1]; ++entry) {
      // Threads race to store the same 1. Looking first keeps them from fighting over the line.
      volatile LocalIndex& flag = v.used[v.csr.columns[entry] + (v.csr.rows() - 1) - row];
      if (flag == 0) flag = 1;
    }
  };
  for_each(backend, v.csr.rows(), flag_row);
}

template <class T>
void FillDia<T>::run(const Backend& backend, Views v) const {
  const std::size_t rows = v.csr.pattern.rows();
  const auto fill_row = SPARSEC_LAMBDA(std::size_t row) {
    const CsrPattern& csr = v.csr.pattern;
    LocalIndex entry = row < rows ? csr.row_starts[row] : 0;
    const LocalIndex end = row < rows ? csr.row_starts[row + 1] : 0;
    std::size_t place = row / slice_rows * slice_rows * v.diagonals.size() + row % slice_rows;
    for (const LocalIndex diagonal : v.diagonals) {
      const bool is_there = entry < end && csr.columns[entry] + (rows - 1) - row == diagonal;
      v.values[place] = is_there ? v.csr.values[entry++] : T{};
      place += slice_rows;
    }
  };
  for_each_walk(backend, v.csr.pattern, round_up(rows, slice_rows), fill_row);
}

#define SPARSEC_INSTANTIATE(T) template struct FillDia<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
