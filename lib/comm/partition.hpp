#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/sizes.hpp"

namespace sparsec {

/// Splits the indices below a total into one run per rank, in rank order. A run may be empty.
class Partition {
 public:
  /// Runs whose lengths differ by at most one.
  static Partition even(GlobalIndex total, int ranks) {
    std::vector<GlobalIndex> counts(ranks, total / ranks);
    std::for_each_n(counts.begin(), total % ranks, [](GlobalIndex& count) { ++count; });
    return Partition(counts);
  }

  explicit Partition(std::span<const GlobalIndex> counts) : starts_(counts.size() + 1, 0) {
    std::partial_sum(counts.begin(), counts.end(), starts_.begin() + 1);
  }

  GlobalIndex total() const { return starts_.back(); }
  GlobalIndex begin(int rank) const { return starts_[rank]; }
  GlobalIndex end(int rank) const { return starts_[rank + 1]; }
  std::size_t count(int rank) const { return static_cast<std::size_t>(end(rank) - begin(rank)); }

  int owner(GlobalIndex index) const {
    return static_cast<int>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
  }

 private:
  std::vector<GlobalIndex> starts_;
};

}  // namespace sparsec
