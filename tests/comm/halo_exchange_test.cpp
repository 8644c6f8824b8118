#include "comm/halo_exchange.hpp"

#include <numeric>
#include <random>

#include "sparse/vector_algebra.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

/// Each rank needs a random third of the others' elements.
void expect_halos(Queue& queue, const Partition& partition) {
  const int rank = world().rank();
  std::mt19937 random(rank);
  std::vector<GlobalIndex> needed;
  for (GlobalIndex index = 0; index < partition.total(); ++index) {
    if (partition.owner(index) != rank && random() % 3 == 0) needed.push_back(index);
  }
  HaloExchange<double> exchange(world(), queue, partition, needed);
  std::vector<GlobalIndex> own(partition.count(rank));
  std::iota(own.begin(), own.end(), partition.begin(rank));
  for (const std::size_t count : {1, 3, 1}) {
    const auto rows_at = [&](const std::vector<GlobalIndex>& indices) {
      DenseRows<double> rows{count};
      for (const GlobalIndex index : indices) {
        for (std::size_t k = 0; k < count; ++k) rows.values.push_back(index + (k + count) / 8.0);
      }
      return rows;
    };
    const Vectors<double> owned = vectors_of(queue, rows_at(own));
    Vectors<double> local(owned.shape());
    exchange.update(owned, [&] { scale(queue, 1, owned, local); });
    EXPECT_EQ(rows_of(queue, exchange.halo()).values, rows_at(needed).values);
    EXPECT_EQ(rows_of(queue, local).values, rows_at(own).values);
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
