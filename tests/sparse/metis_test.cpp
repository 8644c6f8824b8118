#include "sparse/partition/metis.hpp"

#include <csignal>
#include <cstdlib>

#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

TEST(Metis, LeavesTheRandomNumbersAndSignalHandlersOfItsCaller) {
  if (!built_with_metis()) GTEST_SKIP() << "this build has no METIS";
  Pattern ring;
  ring.starts = {0};
  for (int k = 0; k < 500; ++k) {
    ring.columns.insert(ring.columns.end(), {(k + 499) % 500, (k + 1) % 500});
    ring.starts.push_back(2 * k + 2);
  }
  struct sigaction ours{};
  struct sigaction before{};
  ours.sa_handler = SIG_IGN;
  ours.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &ours, &before);
  srandom(7);
  const long expected = random();
  srandom(7);

  EXPECT_TRUE(nested_dissection(ring).has_value());
  EXPECT_EQ(random(), expected);
  sigaction(SIGTERM, &before, &ours);
  EXPECT_NE(ours.sa_flags & SA_RESTART, 0);
}

}  // namespace
}  // namespace sparsec::test
