#pragma once

#include "kernels/primitives/elements.hpp"
#include "kernels/sparse/to_bcsr.hpp"
#include "runtime/compact.hpp"
#include "sparse/formats/format.hpp"

namespace sparsec {

template <class T>
class BcsrFormat final : public Format<T> {
 public:
  BcsrFormat(Queue& queue, const CsrArrays<T>& csr, kernels::BlockShape block) : block_(block) {
    Buffer<LocalIndex> counts(divide_up<std::size_t>(csr.rows(), block.rows) + 1);
    queue.submit(kernels::CountBlocks{block}, csr.pattern(), write(counts));
    Offsets offsets(queue, counts);
    starts_ = std::move(offsets.starts);
    columns_.resize(queue.fetch(offsets.total)[0]);
  }

  double bytes() const override {
    return static_cast<double>(columns_.size()) * block_.size() * sizeof(T) +
           (columns_.size() + starts_.size()) * sizeof(LocalIndex);
  }

  void fill(Queue& queue, const CsrArrays<T>& csr) override {
    values_.resize(columns_.size() * block_.size());
    queue.submit(kernels::Clear<T>{}, write(values_));
    queue.submit(kernels::FillBcsr<T>{block_}, csr.view(), read(starts_), write(columns_),
                 read_write(values_));
  }

  void multiply(Queue& queue, const Operands<T>& operands) override {
    const auto pattern = group<kernels::CsrPattern>(read(starts_), read(columns_));
    this->submit_product(queue, group<kernels::BcsrView<T>>(Plain{block_}, pattern, read(values_)),
                         operands);
  }

 private:
  kernels::BlockShape block_;
  Buffer<LocalIndex> starts_;
  Buffer<LocalIndex> columns_;
  Buffer<T> values_;
};

}  // namespace sparsec
