#include "sparse/models/model.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "sparse/models/stencils.hpp"

namespace sparsec {

namespace {

struct ModelKind {
  std::string_view name;
  Stencil (*stencil)(const Model&);
  bool complex = false;
};

constexpr ModelKind kinds[] = {
    {"poisson", poisson_stencil},         {"poisson27", poisson27_stencil},
    {"anisotropic", anisotropic_stencil}, {"convection", convection_stencil},
    {"elasticity", elasticity_stencil},   {"helmholtz", helmholtz_stencil, true},
};

const ModelKind& kind_of(const Model& model) {
  const auto* kind = std::ranges::find(kinds, model.name, &ModelKind::name);
  if (kind == std::end(kinds))
    throw input_error("no matrix model is named {}", in_quotes(model.name));
  return *kind;
}

/// A set of the six walls.
using Walls = unsigned;

constexpr Walls walls_along(int axis, bool low, bool high) {
  return ((low ? 1U : 0U) | (high ? 2U : 0U)) << (2 * axis);
}

/// A stencil laid on a grid.
template <class T>
class GridRows {
 public:
  GridRows(const Stencil& stencil, const Grid& grid) : grid_(grid), terms_(stencil.size()) {
    for (int unknown = 0; unknown < unknowns(); ++unknown) {
      for (const Coupling& coupling : stencil[unknown]) {
        const auto [x, y, z] = coupling.offset;
        const GlobalIndex points = x + grid[0] * (y + grid[1] * z);
        const Walls crossed = walls_along(0, x < 0, x > 0) | walls_along(1, y < 0, y > 0) |
                              walls_along(2, z < 0, z > 0);
        terms_[unknown].push_back(
            {points * unknowns() + coupling.unknown - unknown, scalar(coupling.value), crossed});
      }
    }
  }

  GlobalIndex count() const { return grid_[0] * grid_[1] * grid_[2] * unknowns(); }

  /// Calls use(column, value) for each entry of a row, by rising column.
  template <class Use>
  void for_each_entry(GlobalIndex row, const Use& use) const {
    // Divisions take most of the time, so a scalar model is spared this one.
    const GlobalIndex point = unknowns() > 1 ? row / unknowns() : row;
    const Walls walls = walls_beside(point);
    for (const Term& term : terms_[row - point * unknowns()]) {
      if ((term.crossed & walls) == 0) use(row + term.distance, term.value);
    }
  }

 private:
  struct Term {
    GlobalIndex distance;  ///< from the diagonal
    T value;
    Walls crossed;  ///< a point beside one of these has no such neighbour
  };

  static T scalar(Complex value) {
    if constexpr (is_complex<T>) {
      return value;
    } else {
      return static_cast<T>(value.re);
    }
  }

  GlobalIndex unknowns() const { return std::ssize(terms_); }

  Walls walls_beside(GlobalIndex point) const {
    const auto [nx, ny, nz] = grid_;
    const GlobalIndex x = point % nx;
    const GlobalIndex y = point / nx % ny;
    const GlobalIndex z = point / nx / ny;
    return walls_along(0, x == 0, x + 1 == nx) | walls_along(1, y == 0, y + 1 == ny) |
           walls_along(2, z == 0, z + 1 == nz);
  }

  Grid grid_;
  std::vector<std::vector<Term>> terms_;
};

}  // namespace

std::vector<std::string_view> matrix_model_names() {
  std::vector<std::string_view> names;
  for (const ModelKind& kind : kinds) names.push_back(kind.name);
  return names;
}

ModelOutline outline_of(const Model& model) {
  const auto points_with_neighbour = [&](const Offset& offset) {
    double points = 1;
    for (int axis = 0; axis < 3; ++axis) {
      points *= static_cast<double>(model.grid[axis] - std::abs(offset[axis]));
    }
    return points;
  };
  const ModelKind& kind = kind_of(model);
  ModelOutline outline{0, 0, kind.complex, 0};
  for (const std::vector<Coupling>& row : kind.stencil(model)) {
    ++outline.block_size;
    outline.rows += points_with_neighbour({});
    for (const Coupling& coupling : row) outline.nonzeros += points_with_neighbour(coupling.offset);
  }
  return outline;
}

template <class T>
MatrixRows<T> model_matrix(const Communicator& comm, const Model& model) {
  const ModelKind& kind = kind_of(model);
  if (kind.complex && !is_complex<T>) {
    throw input_error("the {} model is complex, which needs double precision", kind.name);
  }
  const GridRows<T> rows(kind.stencil(model), model.grid);
  const Partition partition = Partition::even(rows.count(), comm.size());
  MatrixRows<T> matrix{partition, partition.begin(comm.rank())};
  matrix.row_starts.resize(partition.count(comm.rank()) + 1);
  lay_out_rows(std::span(matrix.row_starts), [&](std::size_t row) {
    std::size_t length = 0;
    rows.for_each_entry(matrix.global_row(row),
                        [&](GlobalIndex /*column*/, T /*value*/) { ++length; });
    return length;
  });

  matrix.columns.resize(matrix.row_starts.back());
  matrix.values.resize(matrix.row_starts.back());
  for_each_row(matrix.size(), [&](std::size_t row) {
    std::size_t entry = matrix.row_starts[row];
    rows.for_each_entry(matrix.global_row(row), [&](GlobalIndex column, T value) {
      matrix.columns[entry] = column;
      matrix.values[entry++] = value;
    });
  });
  return matrix;
}

#define SPARSEC_INSTANTIATE(T) \
  template MatrixRows<T> model_matrix(const Communicator&, const Model&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
