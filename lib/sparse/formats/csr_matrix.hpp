#pragma once

#include <span>

#include "comm/halo_exchange.hpp"
#include "kernels/sparse/csr.hpp"
#include "runtime/queue.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// A square matrix in compressed sparse rows, split over the ranks by rows.
///
/// A rank's entries are kept in two parts: the local one, whose columns it owns, and the halo one.
/// The local product runs while the halo travels.
template <class T>
class CsrMatrix {
 public:
  CsrMatrix(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows);

  /// y = A x
  void multiply(const Buffer<T>& x, Buffer<T>& y);

  /// y = A x, and form[0] = this rank's part of Re(x^H y). Unless halted[0] is zero, y and the form
  /// mean nothing afterwards.
  void multiply(const Buffer<kernels::HaltFlag>& halted, const Buffer<T>& x, Buffer<T>& y,
                Buffer<double>& form);

 private:
  struct Part {
    Buffer<LocalIndex> row_starts;
    Buffer<LocalIndex> columns;
    Buffer<T> values;
  };

  CsrMatrix(const Communicator& comm, Queue& queue, const MatrixRows<T>& rows,
            std::span<const GlobalIndex> halo_columns);
  void fill_local_part(const MatrixRows<T>& rows, std::size_t entries);
  void fill_halo_part(const MatrixRows<T>& rows, std::span<const GlobalIndex> halo_columns);

  Queue* queue_;
  HaloExchange<T> exchange_;
  Part local_;
  Buffer<kernels::RowGroup> groups_;
  Part halo_;
  Buffer<LocalIndex> halo_rows_;
  Buffer<kernels::HaltFlag> never_halted_;
  Buffer<double> unused_form_{1};
};

}  // namespace sparsec
