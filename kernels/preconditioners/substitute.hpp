// Solving with a sparse triangular matrix whose diagonal is all ones.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// The entries off the diagonal, with the rows in an order in which each needs only earlier ones.
template <class T>
struct TriangleView {
  In<LocalIndex> rows;  ///< the row at each place of that order
  CsrPattern pattern;   ///< by place; the columns need not rise
  In<T> values;
  In<T> factors;  ///< by place; they multiply the right-hand side, unless there are none
};

template <class T>
struct SubstituteViews {
  Halts halts;
  TriangleView<T> triangle;
  In<LocalIndex> level_starts;
  VectorsIn<T> r;
  VectorsOut<T> z;  ///< may be r
};

/// Row after row. It has no body for a GPU, where that would be slower than moving the data.
template <class T>
struct Substitute {
  static constexpr const char* name = "substitute";

  using Views = SubstituteViews<T>;
  void run(const Cpu& cpu, Views v) const;
};

/// Level after level. The rows of a level are consecutive places, and do not need each other.
template <class T>
struct SubstituteByLevels : Substitute<T> {
  In<LocalIndex> level_starts;  ///< on the host, to size the launches

  using Substitute<T>::run;
  void run(const Cuda& cuda, SubstituteViews<T> v) const;
};

}  // namespace sparsec::kernels
