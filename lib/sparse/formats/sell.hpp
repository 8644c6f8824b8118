#pragma once

#include "kernels/sparse/to_sell.hpp"
#include "runtime/compact.hpp"
#include "runtime/keyed_order.hpp"
#include "sparse/formats/format.hpp"

namespace sparsec {

template <class T>
class SellFormat final : public Format<T> {
 public:
  SellFormat(Queue& queue, const CsrArrays<T>& csr) : rows_(csr.rows()) {
    KeyedOrder sorted(csr.rows());
    queue.submit(kernels::KeyRowsByLength{}, csr.pattern(), write(sorted.keys),
                 write(sorted.order));
    sorted.sort(queue,
                (csr.rows() / kernels::sell_window + 1) * kernels::KeyRowsByLength::lengths - 1);
    order_ = std::move(sorted.order);

    Buffer<LocalIndex> steps(divide_up(csr.rows(), kernels::slice_rows) + 1);
    Buffer<LocalIndex> high_steps(steps.size());
    queue.submit(kernels::MeasureSlices{}, csr.pattern(), read(order_), write(steps),
                 write(high_steps));
    Offsets all(queue, steps);
    Offsets wide(queue, high_steps);
    starts_ = std::move(all.starts);
    high_starts_ = std::move(wide.starts);
    bases_.resize(queue.fetch(all.total)[0]);
    low_.resize(bases_.size() * kernels::slice_rows);
    high_.resize(queue.fetch(wide.total)[0] * kernels::slice_rows);
  }

  /// What no sorting can go below.
  static double least_bytes(const CsrArrays<T>& csr) {
    return csr.entries() * (sizeof(T) + sizeof(std::uint16_t));
  }

  double bytes() const override {
    return low_.size() * sizeof(T) +
           (rows_.size() + low_.size() + high_.size()) * sizeof(std::uint16_t) +
           (bases_.size() + 2 * starts_.size()) * sizeof(LocalIndex);
  }

  void fill(Queue& queue, const CsrArrays<T>& csr) override {
    values_.resize(low_.size());
    queue.submit(kernels::FillSell<T>{}, csr.view(), read(order_), read(starts_),
                 read(high_starts_), write(rows_), write(bases_), write(low_), write(high_),
                 write(values_));
    order_ = {};
  }

  void multiply(Queue& queue, const Operands<T>& operands) override {
    const auto view =
        group<kernels::SellView<T>>(read(rows_), read(starts_), read(high_starts_), read(bases_),
                                    read(low_), read(high_), read(values_));
    this->submit_product(queue, view, operands);
  }

 private:
  Buffer<LocalIndex> order_;  ///< the row at each place, until it is filled
  Buffer<std::uint16_t> rows_;
  Buffer<LocalIndex> starts_;
  Buffer<LocalIndex> high_starts_;
  Buffer<LocalIndex> bases_;
  Buffer<std::uint16_t> low_;
  Buffer<std::uint16_t> high_;
  Buffer<T> values_;
};

}  // namespace sparsec
