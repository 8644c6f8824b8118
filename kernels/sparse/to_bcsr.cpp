#include "kernels/sparse/to_bcsr.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"
#include "kernels/primitives/search.hpp"

namespace sparsec::kernels {
namespace {

/// Calls use(block column) for each block of a block row that holds an entry, from left to right.
template <class Use>
SPARSEC_PORTABLE void for_each_block(const CsrPattern& csr, BlockShape block, std::size_t block_row,
                                     const Use& use) {
  const std::size_t top = block_row * block.rows;
  const std::size_t bottom = std::min(top + block.rows, csr.rows());
  for (LocalIndex from = 0;;) {
    LocalIndex next = csr.rows();
    for (std::size_t row = top; row < bottom && next != from; ++row) {
      const In<LocalIndex> columns = csr.columns_of(row);
      const std::size_t passed = count_below(columns, from);
      if (passed < columns.size()) next = std::min(next, columns[passed]);
    }
    if (next == csr.rows()) return;
    use(next / block.columns);
    from = (next / block.columns + 1) * block.columns;
  }
}

}  // namespace

void CountBlocks::run(const Backend& backend, Views v) const {
  const auto count_row = SPARSEC_LAMBDA(std::size_t block_row) {
    LocalIndex count = 0;
    for_each_block(v.csr, block, block_row, [&](LocalIndex /*column*/) { ++count; });
    v.counts[block_row] = count;
  };
  for_each_heavy(backend, v.counts.size(), count_row);
}

template <class T>
void FillBcsr<T>::run(const Backend& backend, Views v) const {
  const auto list_blocks = SPARSEC_LAMBDA(std::size_t block_row) {
    LocalIndex b = v.starts[block_row];
    for_each_block(v.csr.pattern, block, block_row,
                   [&](LocalIndex column) { v.columns[b++] = column; });
  };
  for_each_heavy(backend, v.starts.size() - 1, list_blocks);

  const auto fill_row = SPARSEC_LAMBDA(std::size_t row) {
    const CsrPattern& csr = v.csr.pattern;
    std::size_t b = v.starts[row / block.rows];
    for (LocalIndex entry = csr.row_starts[row]; entry < csr.row_starts[row + 1]; ++entry) {
      const LocalIndex column = csr.columns[entry];
      while (v.columns[b] != column / block.columns) ++b;
      v.values[b * block.size() + row % block.rows * block.columns + column % block.columns] =
          v.csr.values[entry];
    }
  };
  for_each(backend, v.csr.pattern.rows(), fill_row);
}

#define SPARSEC_INSTANTIATE(T) template struct FillBcsr<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
