#pragma once

#include <optional>

#include "kernels/amg/blend.hpp"
#include "sparse/amg/team.hpp"
#include "sparse/formats/dia.hpp"

namespace sparsec::amg {

/// A matrix of any shape, for the products of a cycle. It keeps diagonals if they are fewer bytes,
/// and else the compressed rows as set-up left them.
template <class V>
class Operator {
 public:
  using Weights = kernels::BlendWeights<RealOf<V>>;

  /// Only a square matrix whose own columns rise in each row may be banded.
  Operator(const Team& team, const DeviceRows<V>& rows, bool may_be_banded = false);

  /// y = of_product A x + of_b b + of_x x + of_y y
  void blend(const Weights& weights, const Vectors<V>& x, const Vectors<V>& b, Vectors<V>& y);
  void blend(const Weights& weights, const Vectors<V>& x, Vectors<V>& y) {
    blend(weights, x, x, y);
  }

 private:
  Queue* queue_;
  HaloExchange<V> exchange_;
  SplitRows<V> parts_;
  std::optional<DiaFormat<V>> diagonals_;  ///< in place of the local part
  Vectors<V> halo_product_;
};

}  // namespace sparsec::amg
