#pragma once

#include <cstdint>

#include "core/sizes.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

/// Sorts keys below 2^bits, and their values with them. Equal keys keep their order.
struct SortByKey {
  static constexpr const char* name = "sort by key";
  int bits;

  struct Views {
    Out<std::uint64_t> keys;
    Out<LocalIndex> values;
    /// As long as the others. Scratch memory would stay with the stream; these go back to the pool.
    Out<std::uint64_t> spare_keys;
    Out<LocalIndex> spare_values;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

}  // namespace sparsec::kernels
