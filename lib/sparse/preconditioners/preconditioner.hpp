#pragma once

#include <memory>
#include <string_view>

#include "core/log.hpp"
#include "runtime/queue.hpp"
#include "runtime/vectors.hpp"
#include "sparse/matrix_rows.hpp"
#include "sparse/partition/row_order.hpp"

namespace sparsec {

/// An M that is near A, and easy to solve with.
template <class T>
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// z = M^-1 r. For a vector that has halted, z means nothing.
  virtual void apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) = 0;

  /// If M is diagonal, its inverse, which a method can fold into its own kernels. It is empty for
  /// the identity.
  virtual const Buffer<T>* inverse_diagonal() const { return nullptr; }

  /// Whether `apply` only submits tasks, and so may stand in a recording.
  virtual bool is_recordable() const { return true; }
};

/// What a preconditioner is made from. All ranks make theirs together.
template <class T>
struct PreconditionerInputs {
  const Communicator& comm;
  Queue& queue;
  Log& log;
  const MatrixRows<T>& matrix;
  const RowOrder& order;  ///< to name rows as the user knows them
  std::size_t vectors;
  bool definite;  ///< M must be Hermitian and positive definite
  unsigned block_size;
  int sweeps;  ///< stand in for each triangular solve; 0 for exact ones
};

/// The names are none, jacobi, point-block-jacobi and ilu0.
template <class T>
std::unique_ptr<Preconditioner<T>> make_preconditioner(std::string_view name,
                                                       const PreconditionerInputs<T>& inputs);

}  // namespace sparsec
