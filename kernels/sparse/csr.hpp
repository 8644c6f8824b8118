// The product of a matrix in compressed sparse rows with a vector.
#pragma once

#include <vector>

#include "core/sizes.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

/// While a solver's flag is not zero, its kernels do nothing. That lets the host submit many
/// iterations without waiting to see which one is the last.
using HaltFlag = int;

/// Where a run of rows starts. One warp multiplies a group at a time.
struct alignas(8) RowGroup {
  LocalIndex row;
  LocalIndex entry;
};

/// A group has at most this many rows and entries, unless it is one longer row.
constexpr LocalIndex group_rows = 32;
constexpr LocalIndex group_entries = 256;

/// The groups of a matrix, followed by one that marks their end.
std::vector<RowGroup> group_rows_of(In<LocalIndex> row_starts);

template <class T>
struct CsrView {
  In<LocalIndex> row_starts;  ///< one more than there are rows
  In<LocalIndex> columns;
  In<T> values;
  In<RowGroup> groups;
};

/// y = A x for a square A, and form[0] = Re(x^H y), which costs next to nothing on the way.
template <class T>
struct CsrProduct {
  static constexpr const char* name = "CSR product";

  struct Views {
    In<HaltFlag> halted;
    CsrView<T> matrix;
    In<T> x;
    Out<T> y;
    Out<double> form;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

}  // namespace sparsec::kernels
