#pragma once

#include "kernels/krylov/refinement.hpp"
#include "sparse/krylov/method.hpp"

namespace sparsec {

/// Iterative refinement: x += M^-1 (b - A x), for an M that is exact up to rounding.
template <class T>
class Refinement final : public Method<T> {
 public:
  explicit Refinement(const MethodInputs<T>& inputs) : in_(inputs) {}

  std::vector<double> start(const Vectors<T>& r) override {
    copy(in_.queue, r, r_);
    return norms(in_.comm, in_.queue, r_);
  }

  void submit_iteration() override {
    in_.preconditioner.apply(r_, z_, in_.progress.halts);
    axpby(in_.queue, 1, in_.x, 1, z_, in_.x);
    in_.queue.submit(kernels::RefinementClose{}, in_.progress.marks());
  }

  const Vectors<T>& iterate() override { return in_.x; }
  void fields(const VectorArchive<T>& saved) override { saved.vectors("r", r_); }
  std::optional<std::int64_t> cycle_length() const override { return 1; }

 private:
  MethodInputs<T> in_;
  Vectors<T> r_{in_.x.shape()};
  Vectors<T> z_{in_.x.shape()};
};

}  // namespace sparsec
