#include "sparse/vector_algebra.hpp"

#include <cstdlib>

#include "kernels/primitives/elements.hpp"
#include "tests/support/matrices.hpp"

namespace sparsec::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

template <class T>
void expect_axpby(Queue& queue, std::size_t rows, std::size_t count) {
  std::mt19937 random(rows);
  const auto x = small_numbers<T>(rows, count, random);
  const auto y = small_numbers<T>(rows, count, random);
  const T alpha = small_number<T>(random);
  const T beta = small_number<T>(random) + T{5};
  std::vector<T> expected(x.values.size());
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = alpha * x.values[i] + beta * y.values[i];

  for (std::size_t target = 0; target < 3; ++target) {
    // The third has a pitch of its own.
    std::array all{vectors_of(queue, x), vectors_of(queue, y), Vectors<T>({rows, count, rows + 5})};
    axpby(queue, alpha, all[0], beta, all[1], all[target]);
    EXPECT_TRUE(rows_of(queue, all[target]).values == expected) << rows << " rows into " << target;
  }
}

SPARSEC_ON_EACH_BACKEND(VectorAlgebra);

TEST_P(VectorAlgebra, AxpbyEqualsAPlainLoopAndMayWriteEitherInput) {
  for_each_scalar([&]<class T>() {
    for (const std::size_t rows : {0, 1, 5003}) {
      for (const std::size_t count : {1, 3}) expect_axpby<T>(queue(), rows, count);
    }
  });
}

TEST_P(VectorAlgebra, ANanInYDoesNotSpreadWhenBetaIsZero) {
  for_each_scalar([&]<class T>() {
    const auto x = vectors_of(queue(), DenseRows<T>{1, {1, 2}});
    auto y = vectors_of(queue(), DenseRows<T>{1, {NAN, INFINITY}});
    queue().submit(kernels::Axpby<T>{3, 0}, read(x), read(y), write(y));
    EXPECT_TRUE((rows_of(queue(), y).values == std::vector<T>{3, 6}));
  });
}

TEST_P(VectorAlgebra, DotsAndNormsEqualAPlainLoop) {
  for_each_scalar([&]<class T>() {
    for (const std::size_t rows : {2, 9001}) {
      std::mt19937 random(rows);
      const auto x = small_numbers<T>(rows, 3, random);
      const auto y = small_numbers<T>(rows, 3, random);
      std::vector<WideOf<T>> dots(3);
      std::vector<double> lengths(3);
      for (std::size_t i = 0; i < x.values.size(); ++i) {
        dots[i % 3] += conjugate(x.values[i]) * y.values[i];
        lengths[i % 3] += real_part(conjugate(x.values[i]) * x.values[i]);
      }
      for (double& length : lengths) length = std::sqrt(length);
      const auto own_x = vectors_of(queue(), share_of(x));
      Buffer<WideOf<T>> sums;
      dot(world(), queue(), own_x, vectors_of(queue(), share_of(y)), sums);
      EXPECT_TRUE(values_of(queue(), sums) == dots);
      EXPECT_EQ(norms(world(), queue(), own_x), lengths);
    }
  });
}

TEST_P(VectorAlgebra, NormsNeitherOverflowNorVanish) {
  const auto x =
      vectors_of(queue(), share_of(DenseRows<double>{2, {3e300, 3e-300, 4e300, 4e-300}}));
  EXPECT_THAT(norms(world(), queue(), x),
              ElementsAre(DoubleNear(5e300, 1e286), DoubleNear(5e-300, 1e-314)));
}

TEST_P(VectorAlgebra, LengthsMayPass31Bits) {
  if (std::getenv("SPARSEC_TEST_LARGE") == nullptr)
    GTEST_SKIP() << "needs 9 GB; set SPARSEC_TEST_LARGE";
  constexpr LocalIndex length = (1U << 31U) + 1001;
  Vectors<float> x(length, 1);
  queue().submit(kernels::Clear<float>{}, write(x.buffer()));
  const Buffer<LocalIndex> rows = buffer_of<LocalIndex>(queue(), {7, length - 1});
  const auto some = vectors_of(queue(), DenseRows<float>{1, {3, 4}});
  Buffer<double> no_form;
  queue().submit(kernels::AddRows<float>{}, read(HaltFlags{}), read(rows), read(some), read(x),
                 read_write(x), write(no_form));
  axpby(queue(), 1, x, 2, x, x);
  Buffer<float> packed(2);
  queue().submit(kernels::PackRows<float>{}, read(rows), read(x), write(packed));
  EXPECT_THAT(values_of(queue(), packed), ElementsAre(9, 12));
  Buffer<double> sums;
  dot(world(), queue(), x, x, sums);
  EXPECT_THAT(values_of(queue(), sums), ElementsAre(225 * world().size()));
  EXPECT_THAT(norms(world(), queue(), x), ElementsAre(std::sqrt(225 * world().size())));
}

}  // namespace
}  // namespace sparsec::test
