// The inputs in tests/fuzz/inputs, and seeded mutations of them, through the fuzzer's targets.
#include <array>
#include <map>
#include <random>

#include "tests/fuzz/targets.hpp"
#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

using Outcome = fuzz::Verdict::Kind;

/// Damage of the kinds that files meet, and numbers at the edges of their types.
void mutate(std::string& bytes, std::mt19937& random) {
  constexpr auto words = std::to_array<std::string_view>(
      {"0", "-1", "nan", "1e308", "99999999999999", "\n", " ", ",", "\xff\xff\xff\x7f"});
  const std::size_t at = random() % (bytes.size() + 1);
  const std::size_t length = random() % 8;
  const std::string_view word = words.at(random() % words.size());
  switch (random() % 6) {
    case 0:
      bytes.resize(at);
      break;
    case 1:
      bytes.erase(at, length);
      break;
    case 2:
      bytes.insert(at, bytes.substr(at, 4 * length));
      break;
    case 3:
      bytes.insert(at, word);
      break;
    case 4:
      bytes.replace(at, word.size(), word);
      break;
    default:
      if (at < bytes.size()) bytes[at] = static_cast<char>(bytes[at] ^ (1 << length));
  }
}

class FuzzTarget : public ::testing::TestWithParam<fuzz::Target> {
 protected:
  /// By name, so that all ranks have one order.
  std::map<std::string, std::string> inputs() const {
    std::map<std::string, std::string> found;
    for (const Path& path :
         std::filesystem::directory_iterator(Path(SPARSEC_FUZZ_INPUTS) / GetParam().name)) {
      found[path.filename()] = MappedFile(path).contents();
    }
    return found;
  }

  fuzz::Verdict judge(std::string_view input) const {
    return fuzz::judge(GetParam(), {&world(), folder.path(), input});
  }

  TemporaryFolder folder;
};

TEST_P(FuzzTarget, AcceptsItsGoodInputsAndRefusesItsBadOnes) {
  const auto all = inputs();
  EXPECT_FALSE(all.empty());
  for (const auto& [name, input] : all) {
    const fuzz::Verdict verdict = judge(input);
    EXPECT_EQ(verdict.kind, name.starts_with("good-") ? Outcome::accepted : Outcome::refused)
        << name << ": " << verdict.message;
  }
}

TEST_P(FuzzTarget, FindsNothingInSeededMutations) {
  // Ranks that share cores are slow to agree. Each count of ranks tries other mutations.
  const int rounds = world().size() == 1 ? 30 : 2;
  std::mt19937 random(world().size());
  for (const auto& [name, input] : inputs()) {
    if (!name.starts_with("good-")) continue;
    for (int round = 0; round < rounds; ++round) {
      std::string changed = input;
      for (int k = 0; k <= round % 2; ++k) mutate(changed, random);
      const fuzz::Verdict verdict = judge(changed);
      EXPECT_NE(verdict.kind, Outcome::finding)
          << verdict.message << ", for " << name << " as " << ::testing::PrintToString(changed);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, FuzzTarget,
                         ::testing::ValuesIn(fuzz::all_targets().begin(),
                                             fuzz::all_targets().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace sparsec::test
