// The product of a sparse matrix, in any format, with one or more vectors.
#pragma once

#include "kernels/vector/views.hpp"

namespace sparsec::kernels {

template <class T>
struct Operands {
  Halts halts;
  VectorsIn<T> x;
  VectorsOut<T> y;
  /// For one vector and a square matrix, this may ask for Re(x^H y), which costs next to nothing on
  /// the way. Otherwise it is empty.
  Out<double> form;
};

/// y = A x, in one pass over A. Each format's header declares `multiply` for its view.
template <class T, class MatrixView>
struct Product {
  static constexpr const char* name = MatrixView::product_name;

  struct Views {
    MatrixView matrix;
    Operands<T> operands;
  };
  template <class Context>
  void run(const Context& context, const Views& v) const
    requires requires { multiply(context, v.matrix, v.operands); }
  {
    multiply(context, v.matrix, v.operands);
  }
};

}  // namespace sparsec::kernels
