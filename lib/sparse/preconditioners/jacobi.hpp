#pragma once

#include "kernels/vector/algebra.hpp"
#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {

/// M is the diagonal of A, or its magnitude where M must be definite. No entry of it may be zero.
template <class T>
class Jacobi final : public Preconditioner<T> {
 public:
  /// The identity.
  explicit Jacobi(Queue& queue) : queue_(&queue) {}

  explicit Jacobi(const PreconditionerInputs<T>& inputs)
      : queue_(&inputs.queue), inverse_(inputs.matrix.size()) {
    const MatrixRows<T>& matrix = inputs.matrix;
    const std::span<T> inverse = queue_->on_host(write(inverse_));
    for_each_row(matrix.size(), [&](std::size_t row) {
      T diagonal{};
      for (const std::size_t entry : matrix.entries_of(row)) {
        if (matrix.columns[entry] == matrix.global_row(row)) diagonal = matrix.values[entry];
      }
      inverse[row] = T{1} / (inputs.definite ? T{magnitude(diagonal)} : diagonal);
    });
  }

  void apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) override {
    queue_->submit(kernels::ScaleRows<T>{}, read(halts), read(inverse_), read(r), write(z));
  }

  const Buffer<T>* inverse_diagonal() const override { return &inverse_; }

 private:
  Queue* queue_;
  Buffer<T> inverse_;
};

}  // namespace sparsec
