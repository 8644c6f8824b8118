#include "sparse/partition/row_runs.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace sparsec {

namespace {

/// Moving rows copies the matrix, which a gain smaller than this does not repay.
constexpr double tolerated_imbalance = 1.02;

/// How many of these rows lie for the most part within so much work from their beginning.
GlobalIndex rows_within(const PatternRows& rows, double work) {
  const auto all = std::views::iota(GlobalIndex{0}, static_cast<GlobalIndex>(rows.size()));
  const auto first_beyond = std::ranges::partition_point(all, [&](GlobalIndex row) {
    return static_cast<double>(work_before(rows, row) + work_before(rows, row + 1)) < 2 * work;
  });
  return first_beyond - all.begin();
}

}  // namespace

std::optional<Partition> better_runs(const Communicator& comm, const PatternRows& rows,
                                     int block_size) {
  const GlobalIndex mine = work_before(rows, rows.size());
  const Partition work = comm.partition_of(mine);
  const double share = static_cast<double>(work.total()) / comm.size();
  const bool overloaded = static_cast<double>(mine) > tolerated_imbalance * share;
  if (!comm.any(overloaded || rows.first_row % block_size != 0)) return {};

  std::vector<GlobalIndex> ends(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    ends[rank] =
        rows_within(rows, (rank + 1) * share - static_cast<double>(work.begin(comm.rank())));
  }
  comm.reduce_each(std::span(ends));
  for (GlobalIndex& end : ends) {
    end = std::min(end + block_size / 2, rows.total_rows) / block_size * block_size;
  }
  ends.back() = rows.total_rows;
  std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
  return Partition(ends);
}

}  // namespace sparsec
