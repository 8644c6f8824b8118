#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// The conjugate transpose. The columns of its rows rise, and `starts` tells how many rows it has.
template <class V>
struct Transpose {
  static constexpr const char* name = "transpose";

  struct Views {
    CsrView<V> a;
    Out<LocalIndex> starts;
    Out<LocalIndex> columns;
    Out<V> values;
    /// A GPU needs one per entry. Scratch memory would stay with the stream; this goes back.
    Out<LocalIndex> spare;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

}  // namespace sparsec::kernels
