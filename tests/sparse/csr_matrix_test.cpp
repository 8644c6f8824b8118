#include "sparse/formats/csr_matrix.hpp"

#include <random>

#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

/// Rows of `typical` entries or fewer, with a few very long ones. Small whole numbers keep every
/// sum exact in any order.
template <class T>
void expect_plain_product(Queue& queue, GlobalIndex rows, unsigned typical) {
  SCOPED_TRACE(fmt::format("{} rows of up to {}", rows, typical));
  std::mt19937 random(rows);
  const auto small = [&] { return static_cast<T>(static_cast<int>(random() % 9) - 4); };
  std::vector<T> x(rows);
  std::ranges::generate(x, small);
  std::vector<Entry<T>> entries;
  std::vector<T> expected(rows);
  double expected_form = 0;
  for (GlobalIndex row = 0; row < rows; ++row) {
    const auto length = row % 701 == 5 ? 250 + random() % 2000 : random() % (typical + 1);
    for (std::size_t k = 0; k < length; ++k) {
      const Entry<T> entry{row, static_cast<GlobalIndex>(random() % rows), small()};
      entries.push_back(entry);
      expected[row] += entry.value * x[entry.column];
    }
    expected_form += x[row] * expected[row];
  }
  std::ranges::shuffle(entries, random);

  CsrMatrix<T> matrix(world(), queue, assemble(world(), rows, share_of(entries)));
  const Buffer<T> own_x = buffer_of(queue, share_of(x));
  Buffer<T> y = buffer_of(queue, std::vector<T>(own_x.size(), NAN));
  Buffer<double> form(1);
  matrix.multiply(buffer_of<kernels::HaltFlag>(queue, {0}), own_x, y, form);
  EXPECT_EQ(values_of(queue, y), share_of(expected));
  EXPECT_EQ(world().sum(queue.fetch(form)[0]), expected_form);
}

SPARSEC_ON_EACH_BACKEND(Csr);

TEST_P(Csr, ProductEqualsAPlainLoopForAnyRowLengths) {
  for (const GlobalIndex rows : {1, 3, 33, 5003}) {
    for (const unsigned typical : {0, 2, 14, 60, 300}) {
      if (rows * typical > 400000) continue;
      expect_plain_product<double>(queue(), rows, typical);
      expect_plain_product<float>(queue(), rows, typical);
    }
  }
  expect_plain_product<double>(queue(), 600, 600);
}

TEST_P(Csr, ProductEqualsAPlainLoopWhenEachWarpTakesManyGroups) {
  expect_plain_product<double>(queue(), queue().has_device() ? 400009 : 20011, 4);
}

}  // namespace
}  // namespace sparsec::test
