#pragma once

#include "core/sizes.hpp"
#include "kernels/context.hpp"
#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// The entries whose columns belong to other ranks. Only rows that have any are listed.
template <class T>
struct HaloRowsView {
  In<LocalIndex> rows;
  In<LocalIndex> row_starts;  ///< one more than there are listed rows
  In<LocalIndex> columns;     ///< positions in the halo
  In<T> values;
};

/// Completes a CsrProduct: adds the halo's part to y and to the form.
template <class T>
struct AddHaloProduct {
  static constexpr const char* name = "halo product";

  struct Views {
    In<HaltFlag> halted;
    HaloRowsView<T> matrix;
    In<T> halo;
    In<T> x;
    Out<T> y;
    Out<double> form;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
