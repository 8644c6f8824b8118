#pragma once

#include "kernels/primitives/elements.hpp"
#include "kernels/sparse/slices.hpp"
#include "kernels/sparse/to_dia.hpp"
#include "runtime/compact.hpp"
#include "sparse/formats/format.hpp"

namespace sparsec {

template <class T>
class DiaFormat final : public Format<T> {
 public:
  DiaFormat(Queue& queue, const CsrArrays<T>& csr)
      : padded_rows_(round_up(csr.rows(), kernels::slice_rows)) {
    Buffer<LocalIndex> used(2 * csr.rows());
    queue.submit(kernels::Clear<LocalIndex>{}, write(used));
    queue.submit(kernels::FlagDiagonals{}, csr.pattern(), read_write(used));
    diagonals_ = compact(queue, used);
  }

  double bytes() const override {
    return static_cast<double>(padded_rows_) * diagonals_.size() * sizeof(T);
  }

  void fill(Queue& queue, const CsrArrays<T>& csr) override {
    values_.resize(padded_rows_ * diagonals_.size());
    queue.submit(kernels::FillDia<T>{}, csr.view(), read(diagonals_), write(values_));
  }

  void multiply(Queue& queue, const Operands<T>& operands) override {
    this->submit_product(queue, view(), operands);
  }

  auto view() const { return group<kernels::DiaView<T>>(read(diagonals_), read(values_)); }

 private:
  std::size_t padded_rows_;
  Buffer<LocalIndex> diagonals_;
  Buffer<T> values_;
};

}  // namespace sparsec
