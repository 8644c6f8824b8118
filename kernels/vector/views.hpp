// What kernels see of several vectors that are worked on together.
#pragma once

#include <cstddef>

#include "core/scalar.hpp"
#include "core/sizes.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

struct VectorShape {
  std::size_t length = 0;
  std::size_t count = 1;
  std::size_t pitch = length;  ///< from the start of one vector to the start of the next
};

template <class T>
struct VectorsView {
  std::span<T> values;
  VectorShape shape;

  SPARSEC_PORTABLE std::size_t length() const { return shape.length; }
  SPARSEC_PORTABLE std::size_t count() const { return shape.count; }
  SPARSEC_PORTABLE std::span<T> operator[](std::size_t k) const {
    return values.subspan(k * shape.pitch, shape.length);
  }
};

template <class T>
using VectorsIn = VectorsView<const T>;

template <class T>
using VectorsOut = VectorsView<T>;

/// Why a solver's recurrence has stopped. Checkpoints hold these numbers.
enum class Halt : int {
  running = 0,
  reached_goal = 1,  ///< by its own estimate, which the host must confirm
  end_of_cycle = 2,
  indefinite = 3,
  breakdown = 4,  ///< it would have to divide by zero
  not_finite = 5,
};

/// One flag per vector, then one for all of them; or none, for work that never halts. Kernels pass
/// over what has halted, so the host can submit many iterations without waiting to see which is the
/// last.
struct Halts {
  In<Halt> flags;

  SPARSEC_PORTABLE bool of(std::size_t k) const {
    return !flags.empty() && flags[k] != Halt::running;
  }
  SPARSEC_PORTABLE bool all() const { return !flags.empty() && flags.back() != Halt::running; }
};

}  // namespace sparsec::kernels
