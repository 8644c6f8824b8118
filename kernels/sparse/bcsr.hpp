// Compressed sparse rows of dense blocks. Where the block does not divide the matrix, the last
// blocks reach over its edge, and hold zeros there.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

struct BlockShape {
  unsigned rows = 1;
  unsigned columns = 1;

  SPARSEC_PORTABLE std::size_t size() const { return std::size_t{rows} * columns; }
};

template <class T>
struct BcsrView {
  static constexpr const char* product_name = "BCSR product";

  BlockShape block;
  CsrPattern pattern;  ///< of the blocks
  In<T> values;        ///< block after block, and each by rows
};

/// Calls body.operator()<Side>(), with the side of the block if there is a tuned product for it,
/// and with 0 for any other.
template <class T, class Body>
void with_tuned_side(BlockShape block, const Body& body) {
  if constexpr (!is_complex<T>) {
    switch (block.rows == block.columns ? block.rows : 0) {
      case 2:
        return body.template operator()<2>();
      case 3:
        return body.template operator()<3>();
      case 4:
        return body.template operator()<4>();
      case 5:
        return body.template operator()<5>();
      case 6:
        return body.template operator()<6>();
      default:
        break;
    }
  }
  body.template operator()<0>();
}

template <class T>
void multiply(const Cpu& cpu, const BcsrView<T>& a, const Operands<T>& v);
template <class T>
void multiply(const Cuda& cuda, const BcsrView<T>& a, const Operands<T>& v);

}  // namespace sparsec::kernels
