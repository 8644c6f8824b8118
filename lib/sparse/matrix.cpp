#include "sparse/matrix.hpp"

#include <limits>

#include "core/text.hpp"
#include "kernels/vector/algebra.hpp"
#include "sparse/halo_columns.hpp"

namespace sparsec {
namespace {

void require_local_indices(const Communicator& comm, std::size_t rows, std::size_t entries) {
  // Diagonals are numbered up to twice the rows, and kernels look a little past the last entry.
  constexpr GlobalIndex limit = std::numeric_limits<LocalIndex>::max() - 65535;
  const auto largest = comm.max<GlobalIndex>(std::max(2 * rows, entries));
  if (largest > limit) {
    throw input_error("one rank would hold more than {} or half as many rows; use more ranks",
                      counted(limit, "entry"));
  }
}

template <class T>
CsrFormat<T> local_part_of(Queue& queue, const MatrixRows<T>& rows) {
  Buffer<LocalIndex> start_buffer(rows.size() + 1);
  const auto starts = queue.on_host(write(start_buffer));
  lay_out_rows(starts, [&](std::size_t row) {
    return std::ranges::count_if(rows.entries_of(row), [&](std::size_t entry) {
      return is_local(rows, rows.columns[entry]);
    });
  });
  Buffer<LocalIndex> column_buffer(starts.back());
  Buffer<T> value_buffer(starts.back());
  const auto columns = queue.on_host(write(column_buffer));
  const auto values = queue.on_host(write(value_buffer));
  for_each_row(rows.size(), [&](std::size_t row) {
    LocalIndex next = starts[row];
    for (const std::size_t entry : rows.entries_of(row)) {
      if (!is_local(rows, rows.columns[entry])) continue;
      columns[next] = static_cast<LocalIndex>(rows.columns[entry] - rows.first_row);
      values[next++] = rows.values[entry];
    }
  });
  return {queue, std::move(start_buffer), std::move(column_buffer), std::move(value_buffer)};
}

}  // namespace

template <class T>
Matrix<T>::Matrix(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows,
                  const FormatOptions& options)
    : Matrix(comm, queue, rows, options, halo_columns_of(rows)) {}

template <class T>
Matrix<T>::Matrix(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows,
                  const FormatOptions& options, std::span<const GlobalIndex> halo_columns)
    : queue_(&queue), exchange_(comm, queue, rows.partition, halo_columns) {
  require_local_indices(comm, rows.size(), rows.values.size());
  local_ = convert(comm, queue, local_part_of(queue, rows), options);
  if (!halo_columns.empty()) fill_halo_part(rows, halo_columns);
}

template <class T>
void Matrix<T>::fill_halo_part(const MatrixRows<T>& rows,
                               std::span<const GlobalIndex> halo_columns) {
  std::vector<LocalIndex> listed_rows;
  std::vector<LocalIndex> starts{0};
  std::vector<LocalIndex> columns;
  std::vector<T> values;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::size_t entry : rows.entries_of(row)) {
      if (is_local(rows, rows.columns[entry])) continue;
      columns.push_back(place_in_halo(halo_columns, rows.columns[entry]));
      values.push_back(rows.values[entry]);
    }
    if (columns.size() == starts.back()) continue;
    listed_rows.push_back(static_cast<LocalIndex>(row));
    starts.push_back(static_cast<LocalIndex>(columns.size()));
  }
  queue_->assign(halo_rows_, listed_rows);
  halo_part_.emplace(*queue_, buffer_of(*queue_, starts), buffer_of(*queue_, columns),
                     buffer_of(*queue_, values));
}

template <class T>
void Matrix<T>::multiply(const Vectors<T>& x, Vectors<T>& y, const HaltFlags& halts) {
  multiply_parts({halts, x, y, no_form_});
}

template <class T>
void Matrix<T>::multiply(const Vectors<T>& x, Vectors<T>& y, const HaltFlags& halts,
                         Buffer<double>& forms) {
  multiply_parts({halts, x, y, x.count() == 1 ? forms : no_form_});
  if (x.count() == 1) return;
  queue_->submit(kernels::RealDot<T>{}, read(halts), read(x), read(y), write(forms));
}

template <class T>
void Matrix<T>::multiply_parts(const Operands<T>& operands) {
  const auto& [halts, x, y, form] = operands;
  exchange_.update(x, [&] { local_.format->multiply(*queue_, operands); });
  if (!halo_part_) return;
  if (halo_product_.length() == 0 || halo_product_.count() != x.count()) {
    halo_product_ = Vectors<T>(halo_rows_.size(), x.count());
  }
  halo_part_->multiply(*queue_, {halts, exchange_.halo(), halo_product_, no_form_});
  queue_->submit(kernels::AddRows<T>{}, read(halts), read(halo_rows_), read(halo_product_), read(x),
                 read_write(y), read_write(form));
}

#define SPARSEC_INSTANTIATE(T) template class Matrix<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
