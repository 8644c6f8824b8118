#include "api/given_matrix.hpp"

#include <algorithm>

#include "core/local_limit.hpp"
#include "core/text.hpp"

namespace sparsec {
namespace {

HostArray<GlobalIndex> global_indices(std::span<const std::int64_t> given) {
  return host_array_of<GlobalIndex>(given);
}

HostArray<GlobalIndex> global_indices(std::span<const std::int32_t> given) {
  const auto narrow = host_array_of<std::int32_t>(given);
  return {narrow.begin(), narrow.end()};
}

}  // namespace

template <class Index>
GivenPattern::GivenPattern(const Communicator& comm, std::span<const Index> row_starts,
                           std::span<const Index> columns)
    : comm_(&comm),
      row_starts_(row_starts.empty() ? HostArray<GlobalIndex>{0} : global_indices(row_starts)),
      columns_(global_indices(columns)),
      partition_(comm.partition_of(row_starts_.size() - 1)) {
  if (partition_.total() == 0) throw input_error("the matrix has no rows");
  comm.agree([&] { check(); });
}

void GivenPattern::check() const {
  const int rank = comm_->rank();
  local_count(rows(), "rows");
  if (row_starts_.front() != 0 || row_starts_.back() != std::ssize(columns_)) {
    throw input_error("on rank {}, row_starts goes from {} to {}, but must go from 0 to the {}",
                      rank, row_starts_.front(), row_starts_.back(),
                      counted(std::ssize(columns_), "column number"));
  }
  if (const auto fall = std::ranges::is_sorted_until(row_starts_); fall != row_starts_.end()) {
    throw input_error("on rank {}, row_starts[{}] is less than the one before", rank,
                      fall - row_starts_.begin());
  }
  const GlobalIndex total = partition_.total();
  const auto stray = std::ranges::find_if(
      columns_, [&](GlobalIndex column) { return column < 0 || column >= total; });
  if (stray != columns_.end()) {
    throw input_error("on rank {}, columns[{}] is {}, but all ranks have {}, counted from 0", rank,
                      stray - columns_.begin(), *stray, counted(total, "row"));
  }
}

template <class T>
MatrixRows<T> GivenPattern::with_values(HostArray<T> values) const {
  comm_->agree([&] {
    const auto bad = std::ranges::find_if(values, [](T value) { return !is_finite(value); });
    if (bad == values.end()) return;
    throw input_error("on rank {}, values[{}] is not finite", comm_->rank(), bad - values.begin());
  });
  MatrixRows<T> matrix{partition_,
                       partition_.begin(comm_->rank()),
                       {row_starts_.begin(), row_starts_.end()},
                       columns_,
                       std::move(values)};
  sort_and_merge(matrix.row_starts, matrix.columns, matrix.values);
  return matrix;
}

template GivenPattern::GivenPattern(const Communicator&, std::span<const std::int32_t>,
                                    std::span<const std::int32_t>);
template GivenPattern::GivenPattern(const Communicator&, std::span<const std::int64_t>,
                                    std::span<const std::int64_t>);
#define SPARSEC_INSTANTIATE(T) template MatrixRows<T> GivenPattern::with_values(HostArray<T>) const;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
