#include "io/gzip.hpp"

#include <random>

#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

TEST(Gzip, AnyPartIsReadInAnyOrder) {
  std::mt19937 random(1);
  std::string plain;
  std::string packed;
  // Long enough for a bookmark, and with a member that is empty.
  for (const int lines : {1, 0, 12000, 700}) {
    std::string member;
    for (int k = 0; k < lines; ++k) member += fmt::format("{:100}\n", random());
    plain += member;
    packed += gzip(member);
  }
  const TemporaryFolder folder;
  const SharedInput input = unpacked(open_input(folder.write("a.gz", packed)));
  for (int round = 0; round < 20; ++round) {
    const std::size_t start = random() % (plain.size() - 500);
    for (const std::size_t at : {start + 100, start + 100, start + 500, start}) {
      const std::size_t count = random() % 200'000;
      ASSERT_TRUE(input->bytes(at, count) == plain.substr(at, count)) << count << " from " << at;
    }
  }
  EXPECT_EQ(input->size(), std::ssize(plain));
}

}  // namespace
}  // namespace sparsec::test
