// The host's side of loops.cl: launches that mirror those of kernels/primitives/loops.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/opencl/context.hpp"

namespace sparsec::kernels::opencl {

/// A function whose scalar type is T.
template <class T>
Function typed(std::string_view file, std::string_view name,
               const std::array<Constant, 3>& constants = {}) {
  const char* const real = std::is_same_v<T, float> ? "SINGLE" : "DOUBLE";
  return {file, name, {is_complex<T> ? "COMPLEX" : real, 1}, constants};
}

inline unsigned group_of(const OpenCl& opencl, const Function& function) {
  return std::min(function.group, opencl.traits.largest_group);
}

void launch(const OpenCl& opencl, Function function, Grid grid, const Arguments& arguments);

/// Runs the function in one work item.
void run_once(const OpenCl& opencl, Function function, const Arguments& arguments);

/// The elements of one or more vectors. Each vector gets one row of the grid.
struct Extent {
  std::size_t length;
  std::size_t vectors = 1;
};

template <class T>
Extent extent_of(const VectorsView<T>& vectors) {
  return {vectors.length(), vectors.count()};
}

/// Runs a function that walks its share of the elements.
void for_each_share(const OpenCl& opencl, const Function& function, Extent extent,
                    const Arguments& arguments);

/// Where sums go: the same number of doubles for each vector, or nowhere.
struct Totals {
  Out<double> values;
  bool are_added_to = false;
};

/// Sums are structs of doubles, and are added member by member.
template <class Sum>
Totals totals(Out<Sum> sums) {
  static_assert(sizeof(Sum) % sizeof(double) == 0);
  return {{reinterpret_cast<double*>(sums.data()), sums.size_bytes() / sizeof(double)}};
}

/// Like `for_each_share`, for a function that ends with `contribute` and takes a `Sums` after the
/// arguments. The order of the sums depends only on the extent and on the device.
void reduce(const OpenCl& opencl, const Function& function, Extent extent, Arguments arguments,
            Totals totals);

}  // namespace sparsec::kernels::opencl
