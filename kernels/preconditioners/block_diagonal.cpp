#include "kernels/preconditioners/block_diagonal.hpp"

#include <algorithm>

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

template <class T>
void BlockDiagonalProduct<T>::run(const Backend& backend, Views v) const {
  const auto multiply = SPARSEC_LAMBDA(std::size_t k, Share share) {
    if (v.halts.of(k)) return;
    const LocalIndex side = v.blocks.count();
    for (const std::size_t row : share) {
      const LocalIndex left = static_cast<LocalIndex>(row) / side * side;
      const LocalIndex width = std::min<LocalIndex>(side, v.r.length() - left);
      T sum{};
      for (LocalIndex j = 0; j < width; ++j) sum += v.blocks[j][row] * v.r[k][left + j];
      v.z[k][row] = sum;
    }
  };
  for_each_share(backend, v.r.count(), v.r.length(), multiply);
}

#define SPARSEC_INSTANTIATE(T) template struct BlockDiagonalProduct<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
