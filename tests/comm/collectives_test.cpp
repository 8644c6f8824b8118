#include <numeric>
#include <random>
#include <ranges>

#include "comm/exchange.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

TEST(Partition, EvenRunsCoverEveryIndexOnce) {
  const Partition partition = Partition::even(10, 4);
  std::vector<int> owners(10);
  for (int index = 0; index < 10; ++index) owners[index] = partition.owner(index);
  EXPECT_THAT(owners, ::testing::ElementsAre(0, 0, 0, 1, 1, 1, 2, 2, 3, 3));
}

TEST(Partition, EmptyRunsOwnNothingAndCountsAre64Bit) {
  const Partition partition(std::vector<GlobalIndex>{0, 5'000'000'000, 0, 0, 1});
  EXPECT_EQ(partition.owner(0), 1);
  EXPECT_EQ(partition.owner(4'999'999'999), 1);
  EXPECT_EQ(partition.owner(5'000'000'000), 4);
}

TEST(Communicator, SumsGoInRankOrder) {
  const auto term = [](int rank) { return rank == 0 ? 1e16 : 1.0 / rank; };
  double serial = 0;
  for (int rank = 0; rank < world().size(); ++rank) serial += term(rank);
  EXPECT_EQ(world().sum(term(world().rank())), serial);
  EXPECT_EQ(world().max(world().rank()), world().size() - 1);
  EXPECT_EQ(world().min(world().rank() + 3), 3);
}

TEST(Communicator, AllRanksThrowTheErrorOfTheLowestThatFailed) {
  const int lowest = world().size() / 2;
  const std::string message = error_of([&] {
    world().agree([&] {
      if (world().rank() >= lowest) throw input_error("rank {} failed", world().rank());
    });
  });
  EXPECT_EQ(message, fmt::format("rank {} failed", lowest));
}

TEST(Transfers, LongMessagesTravelInPieces) {
  const int next = (world().rank() + 1) % world().size();
  const int previous = (world().rank() + world().size() - 1) % world().size();
  const auto message_of = [](int rank) {
    std::vector<int> message(1001);
    std::iota(message.begin(), message.end(), 5000 * rank);
    return message;
  };
  const std::vector<int> sent = message_of(world().rank());
  std::vector<int> received(sent.size());
  Transfers transfers(world(), Channel::exchange, 250);
  transfers.receive<int>(previous, received);
  transfers.send<int>(next, sent);
  transfers.wait();
  EXPECT_EQ(received, message_of(previous));
}

TEST(Exchange, RecordsArriveBySenderInTheOrderSent) {
  const auto records_of = [](int rank) {
    std::vector<int> records(rank == 1 ? 0 : 40 + 7 * rank);
    std::iota(records.begin(), records.end(), 1000 * rank);
    return records;
  };
  const auto destination = [](int record) { return record * record % world().size(); };
  std::vector<int> expected;
  for (int rank = 0; rank < world().size(); ++rank) {
    std::ranges::copy_if(records_of(rank), std::back_inserter(expected),
                         [&](int record) { return destination(record) == world().rank(); });
  }
  EXPECT_EQ(redistribute(world(), records_of(world().rank()), destination), expected);
}

TEST(Exchange, OneMessageMayPassTwoGibibytes) {
  if (std::getenv("SPARSEC_TEST_LARGE") == nullptr)
    GTEST_SKIP() << "needs 5 GB; set SPARSEC_TEST_LARGE";
  constexpr GlobalIndex count = (GlobalIndex{1} << 28) + 1001;
  std::vector<GlobalIndex> records(world().is_root() ? count : 0);
  std::iota(records.begin(), records.end(), 0);
  std::vector<GlobalIndex> counts(world().size());
  counts.back() = std::ssize(records);
  const auto received = exchange<GlobalIndex>(world(), records, counts).records;
  const bool is_last = world().rank() == world().size() - 1;
  EXPECT_TRUE(std::ranges::equal(received, std::views::iota(GlobalIndex{0}, is_last ? count : 0)));
}

TEST(Exchange, SortingThenSpreadingEqualsASerialSort) {
  struct Record {
    unsigned key;
  };
  for (const std::size_t count : {0, 1, 3, 1000}) {
    std::mt19937 random(count);
    std::vector<Record> all(count);
    for (Record& record : all) record.key = random() % 300;
    const auto sorted =
        spread_evenly(world(), sort_across_ranks(world(), share_of(all), &Record::key));
    std::ranges::sort(all, {}, &Record::key);
    EXPECT_TRUE(std::ranges::equal(sorted, share_of(all), {}, &Record::key, &Record::key));
  }
}

}  // namespace
}  // namespace sparsec::test
