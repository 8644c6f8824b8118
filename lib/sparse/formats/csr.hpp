#pragma once

#include "sparse/formats/format.hpp"

namespace sparsec {

/// The only format that need not be square.
template <class T>
class CsrFormat final : public Format<T> {
 public:
  CsrFormat(Queue& queue, CsrArrays<T> csr) : csr_(std::move(csr)) {
    const kernels::RowGrouping grouping(queue.fetch(csr_.starts));
    queue.assign(groups_, grouping.groups);
    queue.assign(long_rows_, grouping.long_rows);
  }

  double bytes() const override { return csr_.bytes(); }

  void fill(Queue& /*queue*/, const CsrArrays<T>& /*csr*/) override {}

  void multiply(Queue& queue, const Operands<T>& operands) override {
    const auto view = group<kernels::CsrView<T>>(csr_.pattern(), read(csr_.values), read(groups_),
                                                 read(long_rows_));
    this->submit_product(queue, view, operands);
  }

 private:
  CsrArrays<T> csr_;
  Buffer<kernels::RowGroup> groups_;
  Buffer<kernels::LongRow> long_rows_;
};

}  // namespace sparsec
