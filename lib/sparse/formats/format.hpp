// What the storage formats have in common. Each is made from CSR, on the device, in two stages: its
// constructor finds the layout, which tells what the format would cost, and `fill` then makes it.
#pragma once

#include "kernels/sparse/product.hpp"
#include "runtime/queue.hpp"
#include "runtime/vectors.hpp"
#include "sparse/csr_arrays.hpp"

namespace sparsec {

/// The buffers of kernels::Operands.
template <class T>
struct Operands {
  const HaltFlags& halts;
  const Vectors<T>& x;
  Vectors<T>& y;
  Buffer<double>& form;

  auto marks() const {
    return group<kernels::Operands<T>>(read(halts), read(x), write(y), write(form));
  }
};

/// A matrix on one rank.
template <class T>
class Format {
 public:
  virtual ~Format() = default;

  /// What a product reads of the matrix.
  virtual double bytes() const = 0;

  virtual void fill(Queue& queue, const CsrArrays<T>& csr) = 0;
  virtual void multiply(Queue& queue, const Operands<T>& operands) = 0;

 protected:
  template <class View, class... Marks>
  static void submit_product(Queue& queue, const MarkGroup<View, Marks...>& matrix,
                             const Operands<T>& operands) {
    queue.submit(kernels::Product<T, View>{}, matrix, operands.marks());
  }
};

}  // namespace sparsec
