#include "sparse/formats/csr_matrix.hpp"

#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "kernels/sparse/halo_rows.hpp"

namespace sparsec {
namespace {

template <class T>
bool is_local(const MatrixRows<T>& rows, GlobalIndex column) {
  return column >= rows.first_row && column < rows.global_row(rows.size());
}

template <class T>
std::vector<GlobalIndex> halo_columns_of(const Communicator& comm, const MatrixRows<T>& rows) {
  constexpr GlobalIndex limit = std::numeric_limits<LocalIndex>::max() - kernels::group_entries;
  const auto largest = comm.max<GlobalIndex>(std::max(rows.size(), rows.values.size()));
  if (largest > limit) {
    throw input_error("one rank would hold {}, and the most is {}; use more ranks",
                      counted(largest, "entry"), limit);
  }
  std::vector<GlobalIndex> columns;
  if (comm.size() == 1) return columns;
  std::ranges::copy_if(rows.columns, std::back_inserter(columns),
                       [&](GlobalIndex column) { return !is_local(rows, column); });
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

}  // namespace

template <class T>
CsrMatrix<T>::CsrMatrix(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows)
    : CsrMatrix(comm, queue, rows, halo_columns_of(comm, rows)) {}

template <class T>
CsrMatrix<T>::CsrMatrix(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows,
                        std::span<const GlobalIndex> halo_columns)
    : queue_(&queue), exchange_(comm, queue, rows.partition, halo_columns) {
  if (!halo_columns.empty()) fill_halo_part(rows, halo_columns);
  fill_local_part(rows, rows.values.size() - halo_.values.size());
  queue.set(never_halted_, 0);
}

template <class T>
void CsrMatrix<T>::fill_local_part(const MatrixRows<T>& rows, std::size_t entries) {
  local_ = {Buffer<LocalIndex>(rows.size() + 1), Buffer<LocalIndex>(entries), Buffer<T>(entries)};
  const auto row_starts = queue_->on_host(write(local_.row_starts));
  const auto columns = queue_->on_host(write(local_.columns));
  const auto values = queue_->on_host(write(local_.values));
  lay_out_rows(row_starts, [&](std::size_t row) {
    return std::ranges::count_if(rows.entries_of(row), [&](std::size_t entry) {
      return is_local(rows, rows.columns[entry]);
    });
  });
  for_each_row(rows.size(), [&](std::size_t row) {
    LocalIndex next = row_starts[row];
    for (const std::size_t entry : rows.entries_of(row)) {
      if (!is_local(rows, rows.columns[entry])) continue;
      columns[next] = static_cast<LocalIndex>(rows.columns[entry] - rows.first_row);
      values[next++] = rows.values[entry];
    }
  });
  queue_->assign(groups_, kernels::group_rows_of(row_starts));
}

template <class T>
void CsrMatrix<T>::fill_halo_part(const MatrixRows<T>& rows,
                                  std::span<const GlobalIndex> halo_columns) {
  std::vector<LocalIndex> listed_rows;
  std::vector<LocalIndex> row_starts{0};
  std::vector<LocalIndex> columns;
  std::vector<T> values;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::size_t entry : rows.entries_of(row)) {
      if (is_local(rows, rows.columns[entry])) continue;
      const auto found = std::ranges::lower_bound(halo_columns, rows.columns[entry]);
      columns.push_back(static_cast<LocalIndex>(found - halo_columns.begin()));
      values.push_back(rows.values[entry]);
    }
    if (columns.size() == row_starts.back()) continue;
    listed_rows.push_back(static_cast<LocalIndex>(row));
    row_starts.push_back(static_cast<LocalIndex>(columns.size()));
  }
  queue_->assign(halo_rows_, listed_rows);
  queue_->assign(halo_.row_starts, row_starts);
  queue_->assign(halo_.columns, columns);
  queue_->assign(halo_.values, values);
}

template <class T>
void CsrMatrix<T>::multiply(const Buffer<T>& x, Buffer<T>& y) {
  multiply(never_halted_, x, y, unused_form_);
}

template <class T>
void CsrMatrix<T>::multiply(const Buffer<kernels::HaltFlag>& halted, const Buffer<T>& x,
                            Buffer<T>& y, Buffer<double>& form) {
  exchange_.update(x, [&] {
    const auto local = group<kernels::CsrView<T>>(read(local_.row_starts), read(local_.columns),
                                                  read(local_.values), read(groups_));
    queue_->submit(kernels::CsrProduct<T>{}, read(halted), local, read(x), write(y), write(form));
  });
  if (halo_rows_.empty()) return;
  const auto halo = group<kernels::HaloRowsView<T>>(read(halo_rows_), read(halo_.row_starts),
                                                    read(halo_.columns), read(halo_.values));
  queue_->submit(kernels::AddHaloProduct<T>{}, read(halted), halo, read(exchange_.halo()), read(x),
                 read_write(y), read_write(form));
}

template class CsrMatrix<float>;
template class CsrMatrix<double>;

}  // namespace sparsec
