// Kernels that move chosen rows of several vectors.
#pragma once

#include "kernels/vector/views.hpp"

namespace sparsec::kernels {

/// Lays the listed rows end to end, so that any run of them is one message.
template <class T>
struct PackRows {
  static constexpr const char* name = "pack rows";

  struct Views {
    In<LocalIndex> rows;
    VectorsIn<T> source;
    Out<T> packed;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// Completes a product: y[k][rows[i]] += part[k][i], and form[k] grows as Re(x[k]^H y[k]) does.
template <class T>
struct AddRows {
  static constexpr const char* name = "add rows";

  struct Views {
    Halts halts;
    In<LocalIndex> rows;
    VectorsIn<T> part;
    VectorsIn<T> x;
    VectorsOut<T> y;
    Out<double> form;  ///< may be empty
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

}  // namespace sparsec::kernels
