#include "sparse/models/model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/names.hpp"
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

constexpr Walls sets_of_walls = 1U << 6U;

/// A stencil laid on a grid. A row depends only on its unknown and on the walls beside its point.
template <class T>
class GridRows {
 public:
  struct Term {
    GlobalIndex distance;  ///< of the column from the diagonal
    T value;
  };

  GridRows(const Stencil& stencil, const Grid& grid)
      : grid_(grid), unknowns_(std::ssize(stencil)), terms_(unknowns_ * sets_of_walls) {
    for (int unknown = 0; unknown < unknowns_; ++unknown) {
      for (const Coupling& coupling : stencil[unknown]) {
        const auto [x, y, z] = coupling.offset;
        const GlobalIndex points = x + grid[0] * (y + grid[1] * z);
        const Term term{points * unknowns_ + coupling.unknown - unknown, scalar(coupling.value)};
        const Walls crossed = walls_along(0, x < 0, x > 0) | walls_along(1, y < 0, y > 0) |
                              walls_along(2, z < 0, z > 0);
        for (Walls walls = 0; walls < sets_of_walls; ++walls) {
          if ((walls & crossed) == 0) terms_[unknown * sets_of_walls + walls].push_back(term);
        }
      }
    }
  }

  GlobalIndex count() const { return grid_[0] * grid_[1] * grid_[2] * unknowns_; }

  /// Rows of one shape have the same terms.
  using Shape = std::uint16_t;

  Shape shape_of(GlobalIndex row) const {
    if (unknowns_ == 1) return walls_beside(row);  // which spares it a division
    return row % unknowns_ * sets_of_walls + walls_beside(row / unknowns_);
  }

  std::span<const Term> terms_of(Shape shape) const { return terms_[shape]; }

 private:
  static T scalar(Complex value) {
    if constexpr (is_complex<T>) {
      return value;
    } else {
      return static_cast<T>(value.re);
    }
  }

  Walls walls_beside(GlobalIndex point) const {
    const auto [nx, ny, nz] = grid_;
    const GlobalIndex x = point % nx;
    const GlobalIndex y = point / nx % ny;
    const GlobalIndex z = point / nx / ny;
    return walls_along(0, x == 0, x + 1 == nx) | walls_along(1, y == 0, y + 1 == ny) |
           walls_along(2, z == 0, z + 1 == nz);
  }

  Grid grid_;
  GlobalIndex unknowns_;
  std::vector<std::vector<Term>> terms_;
};

}  // namespace

std::vector<std::string_view> matrix_model_names() { return names_in(kinds); }

ModelOutline outline_of(const Model& model) {
  const auto points_with_neighbour = [&](const GridOffset& offset) {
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

DenseRows<double> grid_points(const Communicator& comm, const Grid& grid) {
  const Partition partition = Partition::even(grid[0] * grid[1] * grid[2], comm.size());
  DenseRows<double> points{3, std::vector<double>(3 * partition.count(comm.rank()))};
  for_each_row(points.size(), [&](std::size_t point) {
    GlobalIndex rest = partition.begin(comm.rank()) + static_cast<GlobalIndex>(point);
    for (int axis = 0; axis < 3; ++axis) {
      points(point, axis) = static_cast<double>(rest % grid[axis]);
      rest /= grid[axis];
    }
  });
  return points;
}

template <class T>
DenseRows<T> sine_mode(const Communicator& comm, const Model& model) {
  const Grid& grid = model.grid;
  const GlobalIndex unknowns = std::ssize(kind_of(model).stencil(model));
  const Partition partition = Partition::even(grid[0] * grid[1] * grid[2] * unknowns, comm.size());
  DenseRows<T> mode{1, std::vector<T>(partition.count(comm.rank()))};
  for_each_row(mode.size(), [&](std::size_t row) {
    GlobalIndex rest = (partition.begin(comm.rank()) + static_cast<GlobalIndex>(row)) / unknowns;
    double value = 1;
    for (const GlobalIndex side : grid) {
      value *= std::sin(std::numbers::pi * static_cast<double>(rest % side + 1) /
                        static_cast<double>(side + 1));
      rest /= side;
    }
    mode.values[row] = static_cast<T>(value);
  });
  return mode;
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
  HostArray<typename GridRows<T>::Shape> shapes(matrix.size());
  lay_out_rows(std::span(matrix.row_starts), [&](std::size_t row) {
    shapes[row] = rows.shape_of(matrix.global_row(row));
    return rows.terms_of(shapes[row]).size();
  });

  matrix.columns.resize(matrix.row_starts.back());
  matrix.values.resize(matrix.row_starts.back());
  for_each_row(matrix.size(), [&](std::size_t row) {
    std::size_t entry = matrix.row_starts[row];
    const GlobalIndex diagonal = matrix.global_row(row);
    for (const auto& [distance, value] : rows.terms_of(shapes[row])) {
      matrix.columns[entry] = diagonal + distance;
      matrix.values[entry++] = value;
    }
  });
  return matrix;
}

#define SPARSEC_INSTANTIATE(T)                                        \
  template DenseRows<T> sine_mode(const Communicator&, const Model&); \
  template MatrixRows<T> model_matrix(const Communicator&, const Model&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
