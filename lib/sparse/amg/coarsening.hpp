// From one level of smoothed aggregation to the next.
#pragma once

#include <optional>

#include "kernels/amg/scaling.hpp"
#include "sparse/amg/team.hpp"

namespace sparsec::amg {

/// A level with at most so many rows is inverted.
constexpr GlobalIndex coarsest_rows = 300;

/// The vectors that a matrix nearly annihilates, which coarse levels must be able to represent.
struct Modes {
  Buffer<double> values;  ///< row by row. If empty, a constant for each unknown of a node
  unsigned width = 1;
  unsigned block = 1;  ///< rows per node

  /// Follows the columns of a matrix that are multiplied by |factors|.
  template <class V>
  void divide(Queue& queue, const Buffer<V>& factors) {
    Buffer<double> divided(factors.size() * width);
    queue.submit(kernels::ScaleModes<V>{width}, read(factors), read(values), write(divided));
    values = std::move(divided);
  }
};

/// A matrix with a unit diagonal.
template <class V>
struct Problem {
  DeviceRows<V> matrix;
  Modes modes;  ///< for own rows, then for the halo
  /// The given matrix was multiplied by these from the left, and by their magnitudes from the
  /// right.
  Buffer<V> factors;
  double least_diagonal;  ///< the least part of a diagonal entry that cancellation left
};

/// A coarse matrix comes with its restriction, and loses the unknowns whose diagonal is all
/// rounding.
template <class V, class T>
Problem<V> with_unit_diagonal(const Team& team, DeviceRows<T> matrix, Modes modes,
                              const CsrArrays<V>& restriction = {});

struct CoarseningRules {
  double strength;
  double radius;  ///< of the matrix's spectrum
  bool is_hermitian;
};

template <class V>
struct Coarsened {
  DeviceRows<V> prolongation;
  DeviceRows<V> restriction;
  Problem<V> coarse;
};

template <class V>
struct Coarsening {
  std::optional<Coarsened<V>> next;
  /// Without a next level: whether there were strong couplings to make one from.
  bool has_stalled = false;
};

template <class V>
Coarsening<V> coarsen(const Team& team, Problem<V> fine, const CoarseningRules& rules);

}  // namespace sparsec::amg
