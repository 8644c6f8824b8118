#include "kernels/tree/curve.hpp"

#include <map>
#include <random>

#include "tests/support/world.hpp"

namespace sparsec::kernels {
namespace {

TEST(Curve, EachStepGoesToANeighbouringCell) {
  constexpr unsigned levels = 4;
  constexpr unsigned finer = key_levels - levels;
  std::map<std::uint64_t, std::array<int, 3>> cells;
  for (unsigned n = 0; n < 1U << (3 * levels); ++n) {
    const std::array<unsigned, 3> at{n % 16, n / 16 % 16, n / 256};
    const std::uint64_t key = hilbert_key(at[0] << finer, at[1] << finer, at[2] << finer);
    std::ranges::copy(at, cells[key >> (3 * finer)].begin());
  }
  ASSERT_EQ(cells.size(), 4096);
  for (std::uint64_t k = 1; k < cells.size(); ++k) {
    int distance = 0;
    for (int axis = 0; axis < 3; ++axis) distance += std::abs(cells[k][axis] - cells[k - 1][axis]);
    ASSERT_EQ(distance, 1) << "at step " << k;
  }
}

TEST(Curve, TheGridHoldsItsBox) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double width = std::pow(10, 30 * unit(random));
    const double low = unit(random) * std::pow(10, 30 * unit(random));
    const Grid grid = Grid::around({low, 0, 0}, {low + width, 0, 0});
    ASSERT_GE(std::floor(std::ldexp(low, grid.exponent)), grid.corner.x);
    ASSERT_LT(std::ldexp(low + width, grid.exponent) + 1 - grid.corner.x,
              std::ldexp(1, key_levels));
  }
}

TEST(Curve, DeepKeysTellApartWhatOneKeyCannot) {
  const Grid grid = Grid::around({-1e12, -1, -1}, {1, 1, 1});
  const Vec3 a{0.25, 0.5, 0.75};
  const Vec3 b{0.2501, 0.5, 0.75};
  EXPECT_EQ(grid.key(a), grid.key(b));
  EXPECT_NE(grid.deep_key(a), grid.deep_key(b));
}

}  // namespace
}  // namespace sparsec::kernels
