#include "sparse/models/rigid_modes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sparse/matrix_rows.hpp"

namespace sparsec {
namespace {

struct BoundingBox {
  std::array<double, 3> middle{};
  std::array<double, 3> half_side{};

  /// Up to the rounding that a mesher's transformations leave.
  bool is_flat() const { return half_side[2] <= 1e-9 * std::max(half_side[0], half_side[1]); }
};

BoundingBox box_around(const Communicator& comm, const DenseRows<double>& nodes) {
  BoundingBox box;
  for (std::size_t axis = 0; axis < nodes.width; ++axis) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      low = std::min(low, nodes(node, axis));
      high = std::max(high, nodes(node, axis));
    }
    low = comm.min(low) / 2;
    high = comm.max(high) / 2;
    box.middle[axis] = high + low;
    box.half_side[axis] = high - low;
  }
  return box;
}

}  // namespace

std::optional<DenseRows<double>> rigid_body_modes(const Communicator& comm,
                                                  const DenseRows<double>& nodes,
                                                  GlobalIndex unknowns) {
  const BoundingBox box = box_around(comm, nodes);
  const int dimensions = nodes.width == 2 || (unknowns == 2 && box.is_flat()) ? 2 : 3;
  const std::size_t count = dimensions == 2 ? 3 : 6;
  if (unknowns != dimensions && unknowns != static_cast<GlobalIndex>(count)) return std::nullopt;

  DenseRows<double> modes{count, std::vector<double>(nodes.size() * unknowns * count)};
  for_each_row(nodes.size(), [&](std::size_t node) {
    const std::size_t first = node * unknowns;
    for (GlobalIndex k = 0; k < unknowns; ++k) modes(first + k, k) = 1;
    for (std::size_t mode = dimensions; mode < count; ++mode) {
      // A turn about an axis takes the next axis towards the one after it.
      const std::size_t axis = dimensions == 2 ? 2 : mode - 3;
      const std::size_t from = (axis + 1) % 3;
      const std::size_t to = (axis + 2) % 3;
      modes(first + from, mode) = box.middle[to] - nodes(node, to);
      modes(first + to, mode) = nodes(node, from) - box.middle[from];
    }
  });
  return modes;
}

}  // namespace sparsec
