#pragma once

#include "core/sizes.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

/// offsets[i] = counts[0] + ... + counts[i - 1], and total[0] = the sum of all counts.
struct ExclusiveScan {
  static constexpr const char* name = "exclusive scan";

  struct Views {
    In<LocalIndex> counts;
    Out<LocalIndex> offsets;
    Out<LocalIndex> total;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

}  // namespace sparsec::kernels
