#pragma once

#include <memory>
#include <vector>

namespace sparsec {

/// An allocator that gives a new element no value.
template <class T>
struct LeaveUnset : std::allocator<T> {
  LeaveUnset() = default;
  template <class Other>
  explicit LeaveUnset(const LeaveUnset<Other>& /*other*/) {}

  static void construct(T* /*element*/) {}
};

/// A vector of numbers that `resize` does not zero, so that a parallel loop is the first to touch
/// its pages.
template <class T>
using HostArray = std::vector<T, LeaveUnset<T>>;

}  // namespace sparsec
