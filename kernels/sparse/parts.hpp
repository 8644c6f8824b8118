// Kernels that take compressed rows apart, and put them together.
#pragma once

#include <limits>

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// The columns from `first` up to `end`.
struct ColumnSpan {
  LocalIndex first = 0;
  LocalIndex end = std::numeric_limits<LocalIndex>::max();

  SPARSEC_PORTABLE bool holds(LocalIndex column) const { return column >= first && column < end; }
};

/// Some of a matrix's rows, or without a list all of them.
struct RowChoice {
  In<LocalIndex> list;

  SPARSEC_PORTABLE std::size_t operator[](std::size_t i) const {
    return list.empty() ? i : list[i];
  }
};

/// How many entries each chosen row has in the span, but no more than `most`; then a 0.
struct CountPart {
  static constexpr const char* name = "count part";
  ColumnSpan span;
  LocalIndex most = std::numeric_limits<LocalIndex>::max();

  struct Views {
    CsrPattern csr;
    RowChoice rows;
    Out<LocalIndex> lengths;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Those entries, with their columns counted from the span's first.
template <class T>
struct FillPart {
  static constexpr const char* name = "fill part";
  ColumnSpan span;

  struct Views {
    CsrView<T> csr;
    RowChoice rows;
    CsrRoom<T> part;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The rows of `top`, then those of `bottom`. Column own + k of `top` becomes renumbered[k].
template <class T>
struct StackRows {
  static constexpr const char* name = "stack rows";
  LocalIndex own;

  struct Views {
    CsrView<T> top;
    In<LocalIndex> renumbered;
    CsrView<T> bottom;
    Out<LocalIndex> starts;
    Out<LocalIndex> columns;
    Out<T> values;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct FindLongestRow {
  static constexpr const char* name = "find longest row";

  struct Views {
    CsrPattern csr;
    Out<LocalIndex> length;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
