#include "sparse/models/model.hpp"

#include <cmath>
#include <numbers>

#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;

using Point = std::array<double, 3>;
using Vector = std::function<Complex(GlobalIndex)>;

/// Coordinates from 1, so that the walls are at 0 and at the side plus 1.
Point point_of(const Grid& grid, GlobalIndex point) {
  const Grid steps{point % grid[0], point / grid[0] % grid[1], point / (grid[0] * grid[1])};
  return {steps[0] + 1.0, steps[1] + 1.0, steps[2] + 1.0};
}

Complex row_times(const MatrixRows<Complex>& matrix, std::size_t row, const Vector& x) {
  Complex sum = 0;
  for (const std::size_t entry : matrix.entries_of(row)) {
    sum += matrix.values[entry] * x(matrix.columns[entry]);
  }
  return sum;
}

/// Checks a whole basis of eigenvectors, which fixes the matrix. They are products of sines that
/// grow by a factor per step; eigenvalue(c) is given the cosines of their phase steps.
void expect_spectrum(const Model& model, const std::function<Complex(Point)>& eigenvalue,
                     double growth = 1) {
  const Grid& grid = model.grid;
  const auto matrix = model_matrix<Complex>(world(), model);
  for (GlobalIndex mode = 0; mode < matrix.partition.total(); ++mode) {
    Point phase = point_of(grid, mode);
    for (int axis = 0; axis < 3; ++axis) phase[axis] *= pi / (grid[axis] + 1.0);
    const Vector wave = [&](GlobalIndex row) {
      const auto [x, y, z] = point_of(grid, row);
      return std::pow(growth, x + y + z) * std::sin(phase[0] * x) * std::sin(phase[1] * y) *
             std::sin(phase[2] * z);
    };
    const Complex value = eigenvalue({std::cos(phase[0]), std::cos(phase[1]), std::cos(phase[2])});
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      const Complex miss = row_times(matrix, row, wave) - value * wave(matrix.global_row(row));
      ASSERT_LT(magnitude(miss), 1e-10) << model.name << ", mode " << mode << ", row " << row;
    }
  }
}

TEST(MatrixModels, ScalarOnesHaveTheirAnalyticSpectra) {
  for (const Grid& grid : {Grid{4, 3, 5}, Grid{1, 2, 2}, Grid{3, 1, 1}}) {
    const auto laplacian = [](Point c) { return 6 - 2 * (c[0] + c[1] + c[2]); };
    expect_spectrum({"poisson", grid}, laplacian);
    expect_spectrum({"poisson27", grid},
                    [](Point c) { return 27 - (1 + 2 * c[0]) * (1 + 2 * c[1]) * (1 + 2 * c[2]); });
    expect_spectrum({"anisotropic", grid},
                    [](Point c) { return 2000 * (1 - c[0]) + 4 - 2 * (c[1] + c[2]); });
    expect_spectrum({.name = "helmholtz", .grid = grid, .wavenumber = 0.5, .damping = 0.2},
                    [&](Point c) { return Complex(laplacian(c) - 0.25, -0.05); });
    // Along each axis the weights are (-4, 5, -1), which powers of 2 turn into (-2, 5, -2).
    expect_spectrum(
        {.name = "convection", .grid = grid, .peclet = 3},
        [](Point c) { return 15 - 4 * (c[0] + c[1] + c[2]); }, 2);
  }
}

/// Away from the walls, the elastic body needs this force to hold the displacement.
void expect_force(const std::function<Point(Point)>& displacement, const Point& force) {
  const Model model{.name = "elasticity", .grid = {4, 5, 3}, .poisson_ratio = 0.2};
  const auto matrix = model_matrix<Complex>(world(), model);
  const Vector u = [&](GlobalIndex row) {
    return displacement(point_of(model.grid, row / 3))[row % 3];
  };
  int interior = 0;
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    if (matrix.entries_of(row).size() < 81) continue;
    ++interior;
    EXPECT_NEAR(row_times(matrix, row, u).re, force[matrix.global_row(row) % 3], 1e-12);
  }
  EXPECT_EQ(world().sum(interior), 3 * 2 * 3 * 1);
}

TEST(MatrixModels, ElasticityLetsARigidBodyMoveFreely) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto shift = [&](Point /*p*/) {
      Point u{};
      u[axis] = 1;
      return u;
    };
    const auto turn = [&](Point p) {
      Point u{};
      u[(axis + 1) % 3] = -p[(axis + 2) % 3];
      u[(axis + 2) % 3] = p[(axis + 1) % 3];
      return u;
    };
    expect_force(shift, {});
    expect_force(turn, {});
  }
}

// The force is -mu Laplace(u) - (lambda + mu) grad(div(u)), which is exact for a quadratic u.
TEST(MatrixModels, ElasticityObeysNaviersEquation) {
  const double lambda = 5.0 / 18;
  const double mu = 5.0 / 12;
  expect_force([](Point p) { return Point{p[0] * p[0], 0, 0}; }, {-2 * (lambda + 2 * mu), 0, 0});
  expect_force([](Point p) { return Point{0, p[2] * p[2], 0}; }, {0, -2 * mu, 0});
  expect_force([](Point p) { return Point{p[0] * p[1], 0, 0}; }, {0, -(lambda + mu), 0});
  expect_force([](Point p) { return Point{0, 0, p[0] * p[2]}; }, {-(lambda + mu), 0, 0});
}

TEST(MatrixModels, ElasticityIsSymmetricToTheLastBit) {
  const auto matrix = model_matrix<double>(world(), {"elasticity", {3, 2, 3}});
  const GlobalIndex rows = matrix.partition.total();
  std::vector<double> skew_part(rows * rows);
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      skew_part[matrix.global_row(row) * rows + matrix.columns[entry]] += matrix.values[entry];
      skew_part[matrix.columns[entry] * rows + matrix.global_row(row)] -= matrix.values[entry];
    }
  }
  world().reduce_each(std::span(skew_part));
  EXPECT_EQ(std::ranges::count(skew_part, 0.0), rows * rows);
}

TEST(MatrixModels, OutlinesAreExactAndColumnsRise) {
  for (const std::string_view name : matrix_model_names()) {
    for (const Grid& grid : {Grid{1, 1, 1}, Grid{2, 1, 7}, Grid{5, 2, 3}}) {
      const Model model{std::string(name), grid};
      const ModelOutline outline = outline_of(model);
      const auto matrix = model_matrix<Complex>(world(), model);
      EXPECT_EQ(outline.rows, world().sum(matrix.size())) << name;
      EXPECT_EQ(outline.nonzeros, world().sum(matrix.values.size())) << name;
      EXPECT_EQ(outline.block_size, name == "elasticity" ? 3 : 1);
      EXPECT_EQ(outline.complex, name == "helmholtz");
      for (std::size_t row = 0; row < matrix.size(); ++row) {
        const auto last = matrix.columns.begin() + matrix.row_starts[row + 1];
        const auto first = matrix.columns.begin() + matrix.row_starts[row];
        EXPECT_TRUE(std::adjacent_find(first, last, std::greater_equal()) == last) << name;
      }
    }
  }
}

TEST(MatrixModels, WhatCannotBeBuiltIsRefused) {
  const auto refusal = [](const Model& model) {
    return error_of([&] { model_matrix<float>(world(), model); });
  };
  const Grid grid{2, 2, 2};
  EXPECT_THAT(refusal({"laplace", grid}), HasSubstr("laplace"));
  EXPECT_THAT(refusal({"helmholtz", grid}), HasSubstr("complex"));
  EXPECT_THAT(refusal({.name = "elasticity", .grid = grid, .poisson_ratio = 0.5}),
              HasSubstr("poisson_ratio is 0.5"));
  EXPECT_THAT(refusal({.name = "convection", .grid = grid, .peclet = HUGE_VAL}),
              HasSubstr("peclet is inf"));
}

}  // namespace
}  // namespace sparsec::test
