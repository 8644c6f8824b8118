#include "comm/halo_exchange.hpp"

#include <numeric>
#include <random>

#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

/// Element i holds i plus the round, and each rank needs a random third of the others' elements.
void expect_halos(Queue& queue, const Partition& partition) {
  const int rank = world().rank();
  std::mt19937 random(rank);
  std::vector<GlobalIndex> needed;
  for (GlobalIndex index = 0; index < partition.total(); ++index) {
    if (partition.owner(index) != rank && random() % 3 == 0) needed.push_back(index);
  }
  HaloExchange<double> exchange(world(), queue, partition, needed);
  for (const double round : {0.0, 0.5}) {
    std::vector<double> own(partition.count(rank));
    std::iota(own.begin(), own.end(), static_cast<double>(partition.begin(rank)) + round);
    const Buffer<double> owned = buffer_of(queue, own);
    Buffer<double> local(own.size());
    exchange.update(owned,
                    [&] { queue.submit(kernels::Copy<double>{}, read(owned), write(local)); });

    std::vector<double> expected(needed.begin(), needed.end());
    for (double& value : expected) value += round;
    EXPECT_EQ(values_of(queue, exchange.halo()), expected);
    EXPECT_EQ(values_of(queue, local), own);
  }
}

SPARSEC_ON_EACH_BACKEND(Halo);

TEST_P(Halo, BringsEachRankWhatItAskedFor) {
  expect_halos(queue(), Partition::even(100003, world().size()));
}

TEST_P(Halo, RankWithNoRowsTakesPart) {
  std::vector<GlobalIndex> counts(world().size(), 20);
  counts[world().size() / 2] = 0;
  expect_halos(queue(), Partition(counts));
}

}  // namespace
}  // namespace sparsec::test
