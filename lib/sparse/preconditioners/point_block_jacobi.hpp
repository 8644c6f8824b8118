#pragma once

#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {

/// M is made of A's square blocks along the diagonal. Each rank's rows must begin with a block.
template <class T>
class PointBlockJacobi final : public Preconditioner<T> {
 public:
  /// Refuses a singular block.
  explicit PointBlockJacobi(const PreconditionerInputs<T>& inputs);

  void apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) override;

 private:
  Queue* queue_;
  Vectors<T> inverses_;
};

}  // namespace sparsec
