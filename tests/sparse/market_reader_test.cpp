#include "sparse/files/market_reader.hpp"

#include "sparse/matrix_facts.hpp"
#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string with_banner(std::string_view kind, std::string_view rest) {
  return fmt::format("%%MatrixMarket matrix {}\n{}", kind, rest);
}

std::string general(std::string_view rest) { return with_banner("coordinate real general", rest); }

class Market : public ::testing::Test {
 protected:
  MatrixRows<double> read(std::string_view text) {
    return read_matrix<double>(world(), folder_.write("a.mtx", text), log_);
  }

  /// All entries, row after row.
  std::vector<double> dense(std::string_view text) {
    const auto matrix = read(text);
    const auto size = static_cast<std::size_t>(matrix.partition.total());
    std::vector<double> own(matrix.size() * size);
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      for (const std::size_t entry : matrix.entries_of(row)) {
        own[row * size + matrix.columns[entry]] = matrix.values[entry];
      }
    }
    return world().gather_lists<double>(own);
  }

  std::vector<double> vector_of_three(std::string_view text) {
    return world().gather_lists<double>(
        read_vector<double>(world(), folder_.write("b.mtx", text), 3, log_));
  }

  std::string refusal_of(std::string_view text) {
    return error_of([&] { read(text); });
  }

 private:
  TemporaryFolder folder_;
  Log log_;
};

TEST_F(Market, OneMatrixIsReadFromAllItsSpellings) {
  for (const std::string& text : {
           general("3 3 5\n1 1 4\n2 1 -1\n1 2 -1\n2 2 0.45\n3 3 1500\n"),
           general("% c\n\n 3  3 6\r\n3 3 1.5D+03\r\n\r\n1 1 +1\r2 2 .45\n1 1 3\n2 1 -1\n1 2 -1"),
           with_banner("coordinate real symmetric", "3 3 4\n1 1 4\n2 1 -1\n2 2 .45\n3 3 1500\n"),
           with_banner("COORDINATE Symmetric", "3 3 4\n1 1 4\n1 2 -1\n2 2 .45\n3 3 1500\n"),
           with_banner("array real general", "3 3\n4\n-1\n0\n-1\n.45\n0\n0\n0\n1500\n"),
           with_banner("array real symmetric", "3 3\n4\n-1\n0\n.45\n0\n1500\n"),
           std::string("3 3 5\n1 1 4\n2 1 -1\n1 2 -1\n2 2 0.45\n3 3 1500\n"),
       }) {
    EXPECT_THAT(dense(text), ElementsAre(4, -1, 0, -1, 0.45, 0, 0, 0, 1500)) << text;
  }
}

TEST_F(Market, PatternAndSkewFilesAreFilledIn) {
  EXPECT_THAT(dense(with_banner("coordinate pattern symmetric", "2 2 1\n2 1\n")),
              ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(dense(with_banner("array real skew-symmetric", "3 3\n1\n2\n3\n")),
              ElementsAre(0, -1, -2, 1, 0, -3, 2, 3, 0));
}

TEST_F(Market, VectorsMayBeDenseSparseOrBare) {
  for (const std::string& text :
       {with_banner("array real general", "3 1\n5\n0\n7\n"),
        with_banner("array real general", "1 3\n5\n0\n7\n"), general("3 1 2\n3 1 7\n1 1 5\n"),
        std::string("5\n0\n7\n"), std::string("5 0 7")}) {
    EXPECT_THAT(vector_of_three(text), ElementsAre(5, 0, 7)) << text;
  }
  EXPECT_THAT(error_of([&] { vector_of_three("1\n2\n"); }), HasSubstr("holds 2 numbers"));
  EXPECT_THAT(error_of([&] { vector_of_three("1\n2 3\n"); }),
              HasSubstr("b.mtx:2: expected one number"));
}

TEST_F(Market, BadFilesAreRefusedWithLineAndCause) {
  const auto with = [&](const char* entry) {
    return refusal_of(general(fmt::format("3 3 4\n1 1 1\n2 2 1\n{}\n3 3 1\n", entry)));
  };
  EXPECT_THAT(with("0 1 1"),
              HasSubstr("a.mtx:5: row 0 is not between 1 and 3; Matrix Market counts from 1"));
  EXPECT_THAT(with("1 4 1"), HasSubstr("a.mtx:5: column 4 is not between 1 and 3"));
  EXPECT_THAT(with("1 2"), HasSubstr("a.mtx:5: expected \"row column value\""));
  EXPECT_THAT(with("1 2 3 4"), HasSubstr("a.mtx:5: expected"));
  EXPECT_THAT(with("1 2 NaN"), HasSubstr("a.mtx:5: the value is \"NaN\""));
  EXPECT_THAT(with(""),
              HasSubstr("a.mtx:2: this line declares 4 entries, but the file ends after 3"));
  EXPECT_THAT(with("1 2 1\n2 1 1"), HasSubstr("a.mtx:7: the file has 5 entries"));
  EXPECT_THAT(refusal_of("%%MatrixMarket\u00a0matrix coordinate real symmetric\n1 1 1\n1 1 1\n"),
              HasSubstr("a.mtx:1: unknown word"));
  EXPECT_THAT(refusal_of(general("2 3 1\n1 1 1\n")), HasSubstr("a.mtx:2: the matrix is 2 by 3"));
  EXPECT_THAT(refusal_of(general("9000000000000 9000000000000 1\n1 1 1\n")), HasSubstr("singular"));
  EXPECT_THAT(refusal_of(with_banner("coordinate complex general", "1 1 1\n1 1 1 0\n")),
              HasSubstr("complex"));
  EXPECT_THAT(refusal_of(with_banner("coordinate real symmetric", "2 2 2\n1 2 1\n2 1 1\n")),
              HasSubstr("given in both"));
}

TEST_F(Market, FactsTellSymmetryTrianglesAndZerosOnTheDiagonal) {
  const auto facts_of = [&](const char* entries) {
    return examine(world(), read(general(entries)));
  };
  const MatrixFacts nearly = facts_of("2 2 4\n1 1 1e30\n1 2 1\n2 1 1.000000000000003\n2 2 1\n");
  EXPECT_TRUE(nearly.symmetric());
  EXPECT_EQ(nearly.zero_diagonal, std::nullopt);
  EXPECT_FALSE(facts_of("2 2 4\n1 1 1e30\n1 2 1\n2 1 1.01\n2 2 1\n").symmetric());
  const MatrixFacts lower = facts_of("2 2 3\n1 1 1\n2 1 1\n2 2 0\n");
  EXPECT_TRUE(lower.triangular);
  EXPECT_EQ(lower.zero_diagonal, 1);
}

}  // namespace
}  // namespace sparsec::test
