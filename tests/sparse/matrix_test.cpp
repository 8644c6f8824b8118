#include "sparse/matrix.hpp"

#include "sparse/models/model.hpp"
#include "sparse/vector_algebra.hpp"
#include "tests/support/matrices.hpp"

namespace sparsec::test {
namespace {

/// Rows of up to `typical` entries, within `reach` of the diagonal. Some are empty.
struct Layout {
  GlobalIndex rows;
  unsigned typical;
  GlobalIndex reach = rows;
  bool dense_row = false;
};

template <class T>
std::vector<Entry<T>> random_entries(const Layout& layout, std::mt19937& random) {
  std::vector<Entry<T>> entries;
  for (GlobalIndex row = 0; row < layout.rows; ++row) {
    for (auto left = random() % (layout.typical + 1); left > 0; --left) {
      const GlobalIndex column = row - layout.reach + random() % (2 * layout.reach + 1);
      if (column >= 0 && column < layout.rows)
        entries.push_back({row, column, small_number<T>(random)});
    }
    if (layout.dense_row) entries.push_back({layout.rows / 3, row, small_number<T>(random)});
  }
  return entries;
}

template <class T>
void expect_plain_products(Queue& queue, const Layout& layout,
                           const std::vector<FormatOptions>& formats, std::size_t count) {
  std::mt19937 random(layout.rows);
  const auto entries = random_entries<T>(layout, random);
  const MatrixRows<T> rows = assemble(world(), layout.rows, share_of(entries));
  const DenseRows<T> x = small_numbers<T>(layout.rows, count, random);
  const DenseRows<T> expected = plain_product(entries, x);
  std::vector<double> expected_forms(count);
  for (std::size_t i = 0; i < x.values.size(); ++i) {
    expected_forms[i % count] += real_product(x.values[i], expected.values[i]);
  }

  const Vectors<T> own_x = vectors_of(queue, share_of(x));
  for (const FormatOptions& format : formats) {
    SCOPED_TRACE(fmt::format("{} {}x{}, {} rows of up to {}, {} vectors of {} bytes", format.name,
                             format.block.rows, format.block.columns, layout.rows, layout.typical,
                             count, sizeof(T)));
    Matrix<T> matrix(world(), queue, rows, format);
    Vectors<T> y = vectors_of(queue, DenseRows<T>{count, std::vector<T>(rows.size() * count, NAN)});
    Buffer<double> forms(count);
    matrix.multiply(own_x, y, {}, forms);
    sum_over_ranks(world(), queue, forms);
    EXPECT_TRUE(rows_of(queue, y).values == share_of(expected).values);
    EXPECT_EQ(values_of(queue, forms), expected_forms);
  }
}

void expect_for_each_scalar(Queue& queue, const Layout& layout,
                            const std::vector<FormatOptions>& formats, std::size_t count = 1) {
  for_each_scalar([&]<class T>() { expect_plain_products<T>(queue, layout, formats, count); });
}

std::vector<FormatOptions> all_formats() {
  std::vector<FormatOptions> formats{{"csr"},  {"sell"},         {"dia"},
                                     {"auto"}, {"bcsr", {2, 3}}, {"bcsr", {7, 1}}};
  for (unsigned side = 1; side <= 7; ++side) formats.push_back({"bcsr", {side, side}});
  return formats;
}

SPARSEC_ON_EACH_BACKEND(Product);

TEST_P(Product, EqualsAPlainLoopInEachFormatWithEmptyRowsAndRanks) {
  for (const Layout& layout : {Layout{1, 4}, {3, 0}, {3, 9}, {33, 5}, {2111, 14, 20}}) {
    expect_for_each_scalar(queue(), layout, all_formats());
  }
}

TEST_P(Product, EqualsAPlainLoopInEachFormatWithOneDenseRow) {
  expect_for_each_scalar(queue(), {601, 6, 10, true}, all_formats());
  expect_for_each_scalar(queue(), {20011, 2, 3, true}, {{"csr"}});
}

TEST_P(Product, EqualsAPlainLoopForSeveralVectorsAtOnce) {
  for (const std::size_t count : {2, 11}) {
    expect_for_each_scalar(queue(), {307, 9, 12, true}, all_formats(), count);
  }
  // On the CPU these end in a bundle that is partly filled, with a row that is split, and with
  // offsets beyond 16 bits.
  expect_for_each_scalar(queue(), {5003, 2, 3, true}, {{"csr"}, {"sell"}}, 13);
  expect_plain_products<float>(queue(), {150001, 2, 40000}, {{"sell"}}, 5);
}

TEST_P(Product, EqualsAPlainLoopForRowsAroundTheLengthOfAGroup) {
  expect_for_each_scalar(queue(), {701, 1400}, {{"csr"}, {"sell"}, {"bcsr", {3, 3}}});
}

TEST_P(Product, EqualsAPlainLoopWhenOffsetsPass16BitsAndThreadsTakeManyRows) {
  const GlobalIndex rows = is_on_gpu() ? 1000003 : 150001;
  expect_plain_products<double>(queue(), {rows, 4, 40000}, {{"csr"}, {"sell"}, {"bcsr", {2, 2}}},
                                1);
  expect_plain_products<double>(queue(), {rows, 3, 2}, {{"dia"}}, 1);
}

TEST_P(Product, EqualsAPlainLoopWhenScatteredColumnsAreTakenInPanels) {
  const FormatOptions small_cache{.name = "csr", .cache_bytes = 2000};
  for (const std::size_t count : {1, 3})
    expect_for_each_scalar(queue(), {1501, 300, 1501, true}, {small_cache}, count);
}

TEST_P(Product, AutoTakesTheFormatWithTheFewestBytes) {
  const auto chosen = [&](const MatrixRows<double>& rows, unsigned side = 1) {
    return Matrix<double>(world(), queue(), rows, {"auto", {side, side}}).format_name();
  };
  const auto random_rows = [](const Layout& layout) {
    std::mt19937 random(1);
    return assemble(world(), layout.rows, share_of(random_entries<double>(layout, random)));
  };
  EXPECT_EQ(chosen(model_matrix<double>(world(), {"poisson", {20, 20, 20}})), "dia");
  const auto for_blocks = chosen(model_matrix<double>(world(), {"elasticity", {4, 5, 12}}), 3);
  EXPECT_EQ(for_blocks == "bcsr", queue().worker() != Worker::opencl) << for_blocks;
  EXPECT_EQ(chosen(random_rows({9000, 30, 200})), "sell");
  EXPECT_EQ(chosen(random_rows({9000, 30, 200, true})), "csr");
}

TEST_P(Product, AFormatThatWouldBeNearlyAllZerosIsRefused) {
  std::mt19937 random(1);
  const auto rows =
      assemble(world(), 100000, share_of(random_entries<double>({100000, 9}, random)));
  EXPECT_THAT(error_of([&] { Matrix<double>(world(), queue(), rows, {"dia"}); }),
              ::testing::HasSubstr("nearly all of it zeros"));
}

}  // namespace
}  // namespace sparsec::test
