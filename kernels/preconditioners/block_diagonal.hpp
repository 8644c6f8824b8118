#pragma once

#include "kernels/vector/views.hpp"

namespace sparsec::kernels {

/// z = B r, for square blocks along the diagonal. The last block may be smaller.
template <class T>
struct BlockDiagonalProduct {
  static constexpr const char* name = "block diagonal product";

  struct Views {
    Halts halts;
    VectorsIn<T> blocks;  ///< vector j holds column j of every block
    VectorsIn<T> r;
    VectorsOut<T> z;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
