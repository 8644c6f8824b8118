#include "sparse/partition/move_rows.hpp"

#include <algorithm>
#include <numeric>

namespace sparsec {

namespace {

/// The arrays travel one after another, so that only one of them is held twice at a time.
template <class T>
void send_rows(const Route& route, MatrixRows<T>& matrix) {
  const Route entries = route.of_entries(matrix.row_starts);
  matrix.columns = entries.carry(matrix.columns);
  matrix.values = entries.carry(matrix.values);

  HostArray<std::size_t> lengths(matrix.size());
  for (std::size_t row = 0; row < lengths.size(); ++row)
    lengths[row] = matrix.entries_of(row).size();
  lengths = route.carry(lengths);
  matrix.row_starts.resize(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), matrix.row_starts.begin() + 1);

  matrix.partition = route.comm().partition_of(matrix.size());
  matrix.first_row = matrix.partition.begin(route.comm().rank());
}

template <class T, class Move>
void for_all_vectors(LinearSystem<T>& system, const Move& move) {
  move(system.rhs);
  move(system.initial);
  if (system.near_nullspace) move(*system.near_nullspace);
}

/// The numbers that rows have once they are sorted by rank.
class Renumbering {
 public:
  Renumbering(std::span<const int> rank_of_block, int block_size, int ranks)
      : block_size_(block_size) {
    std::vector<int> next(ranks);
    for (const int rank : rank_of_block) ++next[rank];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
    new_block_.reserve(rank_of_block.size());
    for (const int rank : rank_of_block) new_block_.push_back(next[rank]++);
  }

  GlobalIndex operator()(GlobalIndex row) const {
    return new_block_[row / block_size_] * block_size_ + row % block_size_;
  }

 private:
  GlobalIndex block_size_;
  std::vector<int> new_block_;
};

/// Puts this rank's rows in the order listed, and renumbers their columns.
template <class T>
void rearrange(MatrixRows<T>& matrix, std::span<const LocalIndex> rows,
               const Renumbering& renumbered) {
  MatrixRows<T> result{matrix.partition, matrix.first_row, {0}};
  result.columns.reserve(matrix.columns.size());
  result.values.reserve(matrix.values.size());
  std::vector<std::pair<GlobalIndex, std::size_t>> entries;
  for (const LocalIndex row : rows) {
    entries.clear();
    for (const std::size_t entry : matrix.entries_of(row)) {
      entries.emplace_back(renumbered(matrix.columns[entry]), entry);
    }
    std::ranges::sort(entries);
    for (const auto& [column, entry] : entries) {
      result.columns.push_back(column);
      result.values.push_back(matrix.values[entry]);
    }
    result.row_starts.push_back(result.columns.size());
  }
  matrix = std::move(result);
}

}  // namespace

template <class T>
void move_to_runs(const Communicator& comm, LinearSystem<T>& system,
                  std::span<MatrixRows<T>* const> companions, const Partition& runs) {
  const Route route = Route::to_runs(comm, system.matrix.size(), runs);
  send_rows(route, system.matrix);
  for (MatrixRows<T>* other : companions) send_rows(route, *other);
  for_all_vectors(
      system, [&](auto& vectors) { vectors.values = route.carry(vectors.values, vectors.width); });
}

template <class T>
RowOrder move_to_parts(const Communicator& comm, LinearSystem<T>& system,
                       std::span<MatrixRows<T>* const> companions,
                       std::span<const int> rank_of_block, int block_size) {
  MatrixRows<T>& matrix = system.matrix;
  std::vector<std::vector<LocalIndex>> rows_for_rank(comm.size());
  for (LocalIndex row = 0; row < matrix.size(); ++row) {
    rows_for_rank[rank_of_block[matrix.global_row(row) / block_size]].push_back(row);
  }
  std::vector<LocalIndex> departures;
  std::vector<GlobalIndex> counts;
  for (const std::vector<LocalIndex>& rows : rows_for_rank) {
    departures.insert(departures.end(), rows.begin(), rows.end());
    counts.push_back(std::ssize(rows));
  }

  const Route route(comm, counts);
  const Renumbering renumbered(rank_of_block, block_size, comm.size());
  for (MatrixRows<T>* other : companions) {
    rearrange(*other, departures, renumbered);
    send_rows(route, *other);
  }
  rearrange(matrix, departures, renumbered);
  RowOrder order(matrix.first_row, std::move(departures), route);
  send_rows(route, matrix);
  for_all_vectors(system, [&](auto& vectors) { vectors = order.from_input(vectors); });
  return order;
}

#define SPARSEC_INSTANTIATE(T)                                                   \
  template void move_to_runs(const Communicator&, LinearSystem<T>&,              \
                             std::span<MatrixRows<T>* const>, const Partition&); \
  template RowOrder move_to_parts(const Communicator&, LinearSystem<T>&,         \
                                  std::span<MatrixRows<T>* const>, std::span<const int>, int);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
