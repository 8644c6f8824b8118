#include "sparse/device_rows.hpp"

#include "core/local_limit.hpp"
#include "core/text.hpp"

namespace sparsec {
namespace {

void require_local_indices(const Communicator& comm, std::size_t rows, std::size_t entries) {
  // Diagonals are numbered up to twice the rows.
  constexpr GlobalIndex limit = most_local_elements;
  const auto largest = comm.max<GlobalIndex>(std::max(2 * rows, entries));
  if (largest > limit) {
    throw input_error("one rank would hold more than {} or half as many rows; use more ranks",
                      counted(limit, "entry"));
  }
}

template <class T>
Buffer<T> values_of(Queue& queue, const MatrixRows<T>& rows, bool may_borrow) {
  if (queue.worker() == Worker::cuda || (may_borrow && !queue.has_device())) {
    return queue.borrow<T>(rows.values);
  }
  Buffer<T> copy(rows.values.size());
  const auto values = queue.on_host(write(copy));
  for_each_row(rows.size(), [&](std::size_t row) {
    for (const std::size_t entry : rows.entries_of(row)) values[entry] = rows.values[entry];
  });
  return copy;
}

}  // namespace

Columns::Columns(const Communicator& comm, Partition owners, std::vector<GlobalIndex> used)
    : partition(std::move(owners)),
      first(partition.begin(comm.rank())),
      own(partition.count(comm.rank())),
      halo(std::move(used)) {
  std::erase_if(halo, [&](GlobalIndex column) { return owns(column); });
  std::ranges::sort(halo);
  halo.erase(std::ranges::unique(halo).begin(), halo.end());
}

template <class T>
DeviceRows<T> to_device(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows,
                        bool may_borrow) {
  require_local_indices(comm, rows.size(), rows.values.size());
  DeviceRows<T> result{{comm, rows.partition, halo_columns_of(rows)},
                       {Buffer<LocalIndex>(rows.size() + 1), Buffer<LocalIndex>(rows.values.size()),
                        values_of(queue, rows, may_borrow)}};
  const auto starts = queue.on_host(write(result.csr.starts));
  const auto columns = queue.on_host(write(result.csr.columns));
  starts[0] = 0;
  for_each_row(rows.size(), [&](std::size_t row) {
    starts[row + 1] = rows.row_starts[row + 1];
    for (const std::size_t entry : rows.entries_of(row)) {
      columns[entry] = result.columns.local(rows.columns[entry]);
    }
  });
  // With OpenCL, the next to read the rows is a task on the CPU.
  if (queue.worker() == Worker::cuda) {
    queue.settle(result.csr.starts);
    queue.settle(result.csr.columns);
  }
  return result;
}

template <class T>
CsrArrays<T> part_of(Queue& queue, const CsrArrays<T>& csr, kernels::ColumnSpan span,
                     const Buffer<LocalIndex>* rows) {
  const Buffer<LocalIndex> all;
  const auto choice = group<kernels::RowChoice>(read(rows != nullptr ? *rows : all));
  Buffer<LocalIndex> lengths((rows != nullptr ? rows->size() : csr.rows()) + 1);
  queue.submit(kernels::CountPart{span}, csr.pattern(), choice, write(lengths));
  auto part = CsrArrays<T>::with_lengths(queue, lengths);
  queue.submit(kernels::FillPart<T>{span}, csr.view(), choice, part.room());
  return part;
}

template <class T>
SplitRows<T>::SplitRows(Queue& queue, const DeviceRows<T>& rows) : local(rows.csr.share()) {
  if (rows.columns.halo.empty()) return;
  const auto own = static_cast<LocalIndex>(rows.columns.own);
  const Buffer<LocalIndex> all;
  Buffer<LocalIndex> flags(rows.csr.rows() + 1);
  queue.submit(kernels::CountPart{{own}, 1}, rows.csr.pattern(),
               group<kernels::RowChoice>(read(all)), write(flags));
  halo_rows = compact(queue, flags);
  if (halo_rows.empty()) return;
  halo = part_of(queue, rows.csr, {own}, &halo_rows);
  local = part_of(queue, rows.csr, {0, own});
}

#define SPARSEC_INSTANTIATE(T)                                                               \
  template DeviceRows<T> to_device(const Communicator&, Queue&, const MatrixRows<T>&, bool); \
  template CsrArrays<T> part_of(Queue&, const CsrArrays<T>&, kernels::ColumnSpan,            \
                                const Buffer<LocalIndex>*);                                  \
  template struct SplitRows<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
