#pragma once

#include <optional>

#include "comm/halo_exchange.hpp"
#include "sparse/device_rows.hpp"
#include "sparse/formats/choice.hpp"

namespace sparsec {

/// A square matrix for products, split over the ranks by rows.
///
/// A rank's entries are kept in two parts: the local one, whose columns it owns, and the halo one.
/// The local product runs while the halo travels. Only the local part changes its format.
template <class T>
class Matrix {
 public:
  Matrix(const Communicator& comm, Queue& queue, const DeviceRows<T>& rows,
         const FormatOptions& options = {});
  Matrix(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows,
         const FormatOptions& options = {})
      : Matrix(comm, queue, to_device(comm, queue, rows), options) {}

  /// y = A x, for all the vectors in one pass. Once all have halted, y means nothing.
  void multiply(const Vectors<T>& x, Vectors<T>& y, const HaltFlags& halts = {});

  /// The same, and forms[k] = this rank's part of Re(x[k]^H y[k]).
  void multiply(const Vectors<T>& x, Vectors<T>& y, const HaltFlags& halts, Buffer<double>& forms);

  const std::string& format_name() const { return local_.name; }
  Format<T>& local_part() { return *local_.format; }

 private:
  void multiply_parts(const Operands<T>& operands);

  Queue* queue_;
  HaloExchange<T> exchange_;
  NamedFormat<T> local_;
  Buffer<LocalIndex> halo_rows_;  ///< those that have entries in the halo part
  std::optional<CsrFormat<T>> halo_part_;
  Vectors<T> halo_product_;
  Buffer<double> no_form_;
};

}  // namespace sparsec
