#pragma once

#include "sparse/direct/sparse_lu.hpp"
#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {

/// M is A itself, up to rounding.
template <class T>
class ExactLu final : public Preconditioner<T> {
 public:
  ExactLu(Queue& queue, SparseLu<T> lu) : queue_(&queue), lu_(std::move(lu)) {}

  void apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& /*halts*/) override {
    const kernels::VectorsIn<T> from{queue_->fetch(r.buffer()), r.shape()};
    const kernels::VectorsOut<T> to{queue_->on_host(write(z.buffer())), z.shape()};
    for (std::size_t k = 0; k < r.count(); ++k) lu_.solve(from[k], to[k]);
  }

  bool is_recordable() const override { return false; }

 private:
  Queue* queue_;
  SparseLu<T> lu_;
};

}  // namespace sparsec
