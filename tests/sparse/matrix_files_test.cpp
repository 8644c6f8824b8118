#include <bit>
#include <cstdlib>
#include <numeric>
#include <random>

#include "io/gzip.hpp"
#include "sparse/files/load_system.hpp"
#include "sparse/files/matrix_file.hpp"
#include "sparse/files/vector_writer.hpp"
#include "sparse/index_arrays.hpp"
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

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// All entries, row after row.
template <class T>
std::vector<T> entries_of(const MatrixRows<T>& matrix) {
  const auto size = static_cast<std::size_t>(matrix.partition.total());
  std::vector<T> own(matrix.size() * size, T{0});
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      own[row * size + matrix.columns[entry]] = matrix.values[entry];
    }
  }
  return world().gather_lists<T>(own);
}

template <class T>
std::vector<T> entries_of(const DenseRows<T>& vectors) {
  return world().gather_lists<T>(vectors.values);
}

/// The fields touch, and the values show each of Fortran's rules.
constexpr std::string_view boeing =
    "A title                                                                 KEY\n"
    "             6             1             1             2             2\n"
    "RUA                        3             3             5             0\n"
    "(4I1)           (5I1)           (1P,3D8.2)          (3F4.1)\n"
    "FG                         1             0\n"
    "1356\n"
    "12123\n"
    "4.00D+00-1.0+100   -25.0\n"
    "    4500 1.5E 03\n"
    " 1.0 2.0-3.0\n"
    "   5   6   7\n";

/// A matrix of 2 by 2 with b and x0.
std::string petsc_system() {
  std::string bytes;
  const auto add = [&](std::initializer_list<int> integers, std::initializer_list<double> values) {
    const auto add_bits = [&](std::uint64_t bits, int count) {
      while (count-- > 0) bytes += static_cast<char>(bits >> (8 * count));
    };
    for (const int integer : integers) add_bits(integer, 4);
    for (const double value : values) add_bits(std::bit_cast<std::uint64_t>(value), 8);
  };
  add({1211216, 2, 2, 3, 2, 1, 1, 0, 1}, {1, 2, 3});
  add({1211214, 2}, {4, 5});
  add({1211214, 2}, {6, 7});
  return bytes;
}

class MatrixFiles : public ::testing::Test {
 protected:
  Path file(const std::string& name, std::string_view text) { return folder_.write(name, text); }

  template <class T = double>
  LoadedSystem<T> load(const SystemSource& source) {
    return load_system<T>(world(), source, log_);
  }

  MatrixRows<double> read(std::string_view text) {
    return load({file("a.mtx", text)}).system.matrix;
  }
  std::vector<double> dense(std::string_view text) { return entries_of(read(text)); }

  Path three_rows() { return file("three.mtx", general("3 3 3\n1 1 1\n2 2 1\n3 3 1\n")); }

  std::vector<double> vector_of_three(std::string_view text) {
    return entries_of(load({three_rows(), file("b.mtx", text)}).system.rhs);
  }

  std::string refusal_of(std::string_view text) {
    return error_of([&] { read(text); });
  }

  template <class T>
  void expect_round_trips(const std::vector<std::array<T, 2>>& rows) {
    DenseRows<T> vectors{2};
    for (const auto& row : share_of(rows)) {
      vectors.values.insert(vectors.values.end(), row.begin(), row.end());
    }
    for (const char* name : {"x.h5", "x.mtx", "x.mtx.gz", "x.petsc", "x.txt"}) {
      const Path path = folder_.path() / name;
      write_vectors(world(), path, vector_format_of(path), vectors);
      const SystemSource source{three_rows(), path};
      EXPECT_EQ(holds_complex_values(world(), source), is_complex<T>) << name;
      EXPECT_EQ(entries_of(load<T>(source).system.rhs), entries_of(vectors)) << name;
    }
  }

 private:
  TemporaryFolder folder_;
  Log log_;
};

TEST_F(MatrixFiles, OneMatrixIsReadFromAllItsSpellings) {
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

TEST_F(MatrixFiles, PatternAndSkewFilesAreFilledIn) {
  EXPECT_THAT(dense(with_banner("coordinate pattern symmetric", "2 2 1\n2 1\n")),
              ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(dense(with_banner("array real skew-symmetric", "3 3\n1\n2\n3\n")),
              ElementsAre(0, -1, -2, 1, 0, -3, 2, 3, 0));
}

TEST_F(MatrixFiles, VectorsMayBeDenseSparseOrBare) {
  for (const std::string& text :
       {with_banner("array real general", "3 1\n5\n0\n7\n"),
        with_banner("array real general", "1 3\n5\n0\n7\n"), general("3 1 2\n3 1 7\n1 1 5\n"),
        std::string("5\n0\n7\n"), std::string("5 0 7"), gzip("5\n0") + gzip("\n7\n"),
        std::string("%%MatrixMarket vector coordinate real general\n3 2\n1 5\n3 7\n")}) {
    EXPECT_THAT(vector_of_three(text), ElementsAre(5, 0, 7)) << text;
  }
  EXPECT_THAT(error_of([&] { vector_of_three("1\n2\n"); }),
              HasSubstr("the right-hand side is 2 by 1, but the matrix has 3 rows"));
  EXPECT_THAT(error_of([&] { vector_of_three("1\n2 3\n4\n"); }),
              HasSubstr("b.mtx:2: expected 1 number"));
  EXPECT_THAT(error_of([&] { vector_of_three("1,5\n2,5\n3,5\n"); }),
              HasSubstr("b.mtx:1: the value is \"1,5\""));
}

TEST_F(MatrixFiles, OnlyAVectorMayHaveAVeryLongLine) {
  constexpr int rows = 12000;
  std::string line;
  for (int k = 0; k < rows; ++k) line += fmt::format("{:100}", k);
  for (const std::string& text :
       {line, with_banner("array real general", fmt::format("{} 1\n{}\n", rows, line))}) {
    Log silent;
    const StoredRows read =
        open_matrix_file(world(), file("b", text), Role::rhs, silent)->read(world());
    const auto values = read.values.numbers();
    EXPECT_EQ(read.height(), rows);
    EXPECT_EQ(world().sum(std::reduce(values.begin(), values.end())), rows * (rows - 1) / 2);
  }
  EXPECT_THAT(refusal_of(general("1 1 1\n1 1 1\n%" + line + "\n")),
              HasSubstr("a.mtx:4: this line is longer than 1 MiB"));
}

TEST_F(MatrixFiles, BadFilesAreRefusedWithLineAndCause) {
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
  EXPECT_THAT(refusal_of(with_banner("coordinate complex general", "1 1 1\n1 1 1\n")),
              HasSubstr("a.mtx:3: expected \"row column real imaginary\""));
  EXPECT_THAT(refusal_of(with_banner("coordinate real symmetric", "2 2 2\n1 2 1\n2 1 1\n")),
              HasSubstr("given in both"));
}

TEST_F(MatrixFiles, WholeTokensAreParsed) {
  EXPECT_THAT(dense(with_banner("coordinate integer general",
                                "2 2 4\n1 1 2147483648\n1\t2\t.45\n+2 1 +1\n2 2 1.5D+03 % c\n")),
              ElementsAre(2147483648.0, 0.45, 1, 1500));
  EXPECT_THAT(refusal_of(general("2 2 1\n1 1-1\n")), HasSubstr("a.mtx:3: expected"));
  EXPECT_THAT(refusal_of(general("2 2 1\n1 1 2x\n")), HasSubstr("a.mtx:3: the value is \"2x\""));
  EXPECT_THAT(refusal_of(general("2 2 1\n1 18446744073709551617 1\n")),
              HasSubstr("a.mtx:3: the column"));
}

TEST_F(MatrixFiles, DecimalsOfEveryLengthAreRoundedAsByTheCLibrary) {
  std::mt19937 random(4);
  const auto digits = [&](std::size_t count) {
    std::string text(count, '0');
    for (char& digit : text) digit += static_cast<char>(random() % 10);
    return text;
  };
  constexpr int side = 60;
  std::string text = fmt::format("{0} {0} {1}\n", side, side * side);
  std::vector<double> expected;
  for (int k = 0; k < side * side; ++k) {
    std::string word = (k % 7 < 3 ? "-" : "") + digits(1 + k % 12);
    word += "." + digits(k % 11);
    text += fmt::format("{} {} {}\n", k / side + 1, k % side + 1, word);
    expected.push_back(std::strtod(word.c_str(), nullptr));
  }
  EXPECT_EQ(dense(general(text)), expected);
  EXPECT_THAT(refusal_of(general("2 2 1\n1 1 1.2.3\n")), HasSubstr("the value is \"1.2.3\""));
}

TEST_F(MatrixFiles, ScalarTypeFollowsAnyOfTheInputs) {
  const Path hermitian =
      file("h.mtx", with_banner("coordinate complex hermitian", "2 2 2\n1 1 1 0\n2 1 2 3\n"));
  EXPECT_TRUE(holds_complex_values(world(), {hermitian}));
  EXPECT_THAT(entries_of(load<Complex>({hermitian}).system.matrix),
              ElementsAre(Complex(1), Complex(2, -3), Complex(2, 3), Complex(0)));
  EXPECT_THAT(error_of([&] { load({hermitian}); }), HasSubstr("complex"));

  const SystemSource source{three_rows(), BuiltRhs::ones, file("x0", "1\n2j\n(3e+0-4e-1j)\n")};
  EXPECT_TRUE(holds_complex_values(world(), source));
  EXPECT_THAT(entries_of(load<Complex>(source).system.initial),
              ElementsAre(Complex(1), Complex(0, 2), Complex(3, -0.4)));
  EXPECT_THAT(error_of([&] { load<float>({file("a", general("2 2 2\n1 1 1\n2 1 1e39\n"))}); }),
              HasSubstr("row 2, column 1 is too large for single precision"));
}

TEST_F(MatrixFiles, OneGuessServesAllRightHandSides) {
  SystemSource source{three_rows(), file("b", "1.0, 2\n3, 4\n5, 6\n"), file("x0", "7\n8\n9\n")};
  const LinearSystem<double> system = load(source).system;
  EXPECT_THAT(entries_of(system.rhs), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(entries_of(system.initial), ElementsAre(7, 7, 8, 8, 9, 9));
  source.initial = file("x0", "1 1 1\n2 2 2\n3 3 3\n");
  EXPECT_THAT(error_of([&] { load(source); }),
              HasSubstr("3 columns, but the right-hand side has 2"));
}

TEST_F(MatrixFiles, BlockSizeComesFromAComment) {
  EXPECT_EQ(load({file("a", general("% ISTL_STRUCT blocked 2 2\n2 2 1\n1 1 1\n"))}).block_size, 2);
  EXPECT_EQ(load({three_rows()}).block_size, std::nullopt);
}

TEST_F(MatrixFiles, BoeingFieldsFollowFortransRules) {
  const std::string text(boeing);
  for (const std::string& variant :
       {text, replaced(text, "\n", "\r"), "\xef\xbb\xbf" + replaced(text, "\n", "  \r\n\r\n"),
        text.substr(text.find('\n')), gzip(replaced(text, "RUA", "rua"))}) {
    const LoadedSystem<double> loaded = load({file("a", variant)});
    EXPECT_THAT(entries_of(loaded.system.matrix),
                ElementsAre(4, -2.5, 0, -1e100, 4.5, 0, 0, 0, 1500));
    EXPECT_THAT(entries_of(loaded.system.rhs), ElementsAre(1, 2, -3));
    EXPECT_THAT(entries_of(loaded.system.initial), ElementsAre(0.5, 0.6, 0.7));
  }
}

TEST_F(MatrixFiles, BoeingTrianglesAreFilledIn) {
  const auto typed = [](std::string_view code, std::string_view values) {
    return fmt::format("title\n3 1 1 1\n{} 2 2 1 0\n(3I4) (1I4) (2I4)\n1 2 2\n2\n{}", code, values);
  };
  EXPECT_THAT(dense(typed("psa", "")), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(dense(typed("iza", "7\n")), ElementsAre(0, -7, 7, 0));
  EXPECT_THAT(entries_of(load<Complex>({file("a", typed("csa", "7 8\n"))}).system.matrix),
              ElementsAre(Complex(0), Complex(7, 8), Complex(7, 8), Complex(0)));
}

TEST_F(MatrixFiles, BadBoeingFilesAreRefusedWithLineAndCause) {
  const auto with = [&](std::string_view from, std::string_view to) {
    return refusal_of(replaced(std::string(boeing), from, to));
  };
  EXPECT_THAT(with("RUA", "RUE"), HasSubstr("a.mtx:3: the type RUE is an elemental matrix"));
  EXPECT_THAT(with("(5I1)", "(5A1)"), HasSubstr("a.mtx:4: format 2 is \"(5A1)\""));
  EXPECT_THAT(with("1356", "1536"), HasSubstr("a.mtx:6: pointer 3 does not fit"));
  EXPECT_THAT(with("12123", "12103"), HasSubstr("a.mtx:7: index 0 is not between 1 and 3"));
  EXPECT_THAT(with("4500", " NaN"), HasSubstr("a.mtx:9: field 1 is \"NaN\""));
  EXPECT_THAT(with("   7\n", "   7\n8\n"), HasSubstr("a.mtx:12: the file goes on"));
  EXPECT_THAT(with("5             0", "5000000000000 0"), HasSubstr("is it cut short?"));
  for (std::size_t length = 0; length + 1 < boeing.size(); length += 7) {
    EXPECT_THAT(refusal_of(boeing.substr(0, length)), HasSubstr("a.mtx")) << length;
  }
}

TEST_F(MatrixFiles, PetscGuessGoesOnlyWithItsOwnRightHandSide) {
  const Path path = file("a", petsc_system());
  const LoadedSystem<double> loaded = load({path});
  EXPECT_TRUE(loaded.rhs_is_stored);
  EXPECT_THAT(entries_of(loaded.system.matrix), ElementsAre(2, 1, 0, 3));
  EXPECT_THAT(entries_of(loaded.system.rhs), ElementsAre(4, 5));
  EXPECT_THAT(entries_of(loaded.system.initial), ElementsAre(6, 7));

  const LoadedSystem<double> other = load({path, BuiltRhs::row_sums});
  EXPECT_FALSE(other.rhs_is_stored);
  EXPECT_THAT(entries_of(other.system.rhs), ElementsAre(3, 3));
  EXPECT_THAT(entries_of(other.system.initial), ElementsAre(0, 0));
}

TEST_F(MatrixFiles, BadPetscFilesAreRefused) {
  const auto with_byte = [&](std::size_t at, char byte) {
    return refusal_of(petsc_system().replace(at, 1, 1, byte));
  };
  EXPECT_THAT(with_byte(12, 0x7f), HasSubstr("do not match the sizes"));
  EXPECT_THAT(with_byte(23, 0), HasSubstr("the rows have 2 entries, but the file declares 3"));
  EXPECT_THAT(with_byte(35, 2), HasSubstr("byte 32: index 2 is not between 0 and 1"));
  for (const std::size_t length : {10, 30, 55, 62, 80, 107}) {
    EXPECT_THAT(refusal_of(petsc_system().substr(0, length)), HasSubstr("cut short")) << length;
  }
}

TEST(VectorFormats, FollowTheExtensionAndAreBareNumbersOtherwise) {
  for (const char* path : {"x.mtx", "x.MM", "x.mtx.gz", "x.mtx.draft-1.gz"})
    EXPECT_EQ(vector_format_of(path).name, "matrix-market") << path;
  for (const char* path : {"x", "x.txt", "x.rb", "x.h5.gz", "x.mtx.out"})
    EXPECT_EQ(vector_format_of(path).name, "numbers") << path;
  EXPECT_EQ(vector_format_of("x.h5").name, VectorFormat::hdf5.name);
  EXPECT_EQ(vector_format_of("x.petsc.gz").name, "petsc");
}

TEST_F(MatrixFiles, WrittenVectorsAreReadBackExactly) {
  expect_round_trips<float>({{0.1F, 0}, {-3e38F, 1e-40F}, {5, 6}});
  expect_round_trips<Complex>({{Complex(0.1, -1e-300), 0}, {Complex(0, 1e22), 1.0 / 3}, {5, 6}});
}

TEST_F(MatrixFiles, FactsTellSymmetryTrianglesAndZerosOnTheDiagonal) {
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

/// The last rank gives all rows, and the others none.
MatrixRows<double> from_last_rank(IndexArrays<double> arrays) {
  if (world().rank() + 1 < world().size()) arrays = {};
  return matrix_from_arrays(world(), arrays);
}

TEST(IndexArrays, EachRankKeepsItsRowsInEitherBase) {
  const std::int64_t own = world().rank();
  std::vector<double> expected(world().size() * world().size());
  for (int row = 0; row < world().size(); ++row) {
    expected[row * world().size()] += 2;
    expected[row * world().size() + row] += 5;
  }
  const std::vector<double> values{1, 2, 4};
  for (const int base : {0, 1}) {
    const std::vector<std::int64_t> starts{base, 3 + base};
    const std::vector<std::int64_t> columns{own + base, base, own + base};
    const auto matrix = matrix_from_arrays<double>(world(), {starts, columns, values, base});
    EXPECT_EQ(entries_of(matrix), expected);
    EXPECT_TRUE(std::ranges::is_sorted(matrix.columns));
  }
}

TEST(IndexArrays, BlocksMayBeOblongAndInEitherOrder) {
  const std::vector<GlobalIndex> starts{1, 2, 2, 3};
  const std::vector<GlobalIndex> columns{2, 1};
  const std::vector<double> values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const auto found = entries_of(from_last_rank({starts, columns, values, 1, 2, 3}));
  EXPECT_EQ(found, (std::vector<double>{0, 0, 0, 1, 2, 3, 0, 0, 0, 4, 5, 6, 0,  0,  0,  0, 0, 0,
                                        0, 0, 0, 0, 0, 0, 7, 8, 9, 0, 0, 0, 10, 11, 12, 0, 0, 0}));
  const auto by_columns =
      entries_of(from_last_rank({starts, columns, values, 1, 2, 3, BlockOrder::by_columns}));
  EXPECT_THAT(std::span(by_columns).first(12), ElementsAre(0, 0, 0, 1, 3, 5, 0, 0, 0, 2, 4, 6));
}

TEST(IndexArrays, BadArraysAreRefusedOnAllRanks) {
  const auto refusal = [](std::vector<GlobalIndex> starts, std::vector<GlobalIndex> columns,
                          std::vector<double> values) {
    return error_of([&] { from_last_rank({starts, columns, values, 1}); });
  };
  EXPECT_THAT(refusal({0, 1}, {0}, {1}), HasSubstr("begins with 0, but the index base is 1"));
  EXPECT_THAT(refusal({1, 3, 2}, {1}, {1}), HasSubstr("falls from 3 to 2"));
  EXPECT_THAT(refusal({1, 3}, {1}, {1}), HasSubstr("calls for 2 columns, but there are 1"));
  EXPECT_THAT(refusal({1, 2}, {1}, {1, 2}), HasSubstr("there are 2 values"));
  EXPECT_THAT(refusal({1, 2}, {0}, {1}),
              HasSubstr("column 0, at position 1, is not between 1 and 1"));
  EXPECT_THAT(refusal({1, 2}, {1}, {std::nan("")}), HasSubstr("not finite"));
}

}  // namespace
}  // namespace sparsec::test
