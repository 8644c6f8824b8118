#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/log.hpp"
#include "runtime/queue.hpp"
#include "runtime/vectors.hpp"
#include "sparse/amg/options.hpp"
#include "sparse/device_rows.hpp"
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

  /// Whether it is a multigrid cycle: costly, linear only up to its rounding, and expected to need
  /// few iterations.
  virtual bool is_cycle() const { return false; }

  /// Whether it works in a lower precision than the system's.
  virtual bool is_rounded() const { return false; }

  /// Whether `apply` only submits tasks, and so may stand in a recording.
  virtual bool is_recordable() const { return true; }
};

template <class T>
struct MultigridInputs {
  AmgOptions options;
  bool is_hermitian = true;
  /// The matrix's rows where tasks work on them, if they are there already. They are taken.
  std::optional<DeviceRows<T>>* rows = nullptr;
  const DenseRows<double>* near_nullspace = nullptr;
  /// By which the matrix's columns were multiplied since its near-nullspace was known, if at all.
  std::span<const double> column_factors;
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
  MultigridInputs<T> multigrid{};
};

std::vector<std::string_view> preconditioner_names();

/// If so, it cannot take a matrix with a zero there.
constexpr bool divides_by_diagonal(std::string_view name) {
  return name == "jacobi" || name == "amg";
}

/// Refuses a name that is not one of `preconditioner_names`.
template <class T>
std::unique_ptr<Preconditioner<T>> make_preconditioner(std::string_view name,
                                                       const PreconditionerInputs<T>& inputs);

}  // namespace sparsec
