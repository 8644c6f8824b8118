#pragma once

#include "kernels/sparse/csr.hpp"
#include "sparse/formats/format.hpp"

namespace sparsec {

/// The only format that need not be square.
template <class T>
class CsrFormat final : public Format<T> {
 public:
  /// Within a row the columns must rise.
  CsrFormat(Queue& queue, Buffer<LocalIndex> row_starts, Buffer<LocalIndex> columns,
            Buffer<T> values)
      : row_starts_(std::move(row_starts)),
        columns_(std::move(columns)),
        values_(std::move(values)) {
    const kernels::RowGrouping grouping(queue.fetch(row_starts_));
    queue.assign(groups_, grouping.groups);
    queue.assign(long_rows_, grouping.long_rows);
  }

  std::size_t rows() const { return row_starts_.size() - 1; }
  std::size_t entries() const { return columns_.size(); }
  const Buffer<LocalIndex>& row_starts() const { return row_starts_; }

  auto pattern() const { return group<kernels::CsrPattern>(read(row_starts_), read(columns_)); }
  auto view() const {
    return group<kernels::CsrView<T>>(pattern(), read(values_), read(groups_), read(long_rows_));
  }

  double bytes() const override {
    return entries() * (sizeof(T) + sizeof(LocalIndex)) + rows() * sizeof(LocalIndex);
  }

  void fill(Queue& /*queue*/, const CsrFormat& /*csr*/) override {}

  void multiply(Queue& queue, const Operands<T>& operands) override {
    this->submit_product(queue, view(), operands);
  }

  Buffer<T>& values() override { return values_; }

 private:
  Buffer<LocalIndex> row_starts_;
  Buffer<LocalIndex> columns_;
  Buffer<T> values_;
  Buffer<kernels::RowGroup> groups_;
  Buffer<kernels::LongRow> long_rows_;
};

}  // namespace sparsec
