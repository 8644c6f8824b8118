#include "sparse/matrix.hpp"

#include "kernels/vector/algebra.hpp"

namespace sparsec {

template <class T>
Matrix<T>::Matrix(const Communicator& comm, Queue& queue, const DeviceRows<T>& rows,
                  const FormatOptions& options)
    : queue_(&queue), exchange_(comm, queue, rows.columns.partition, rows.columns.halo) {
  SplitRows<T> parts(queue, rows);
  local_ = convert(comm, queue, std::move(parts.local), options);
  halo_rows_ = std::move(parts.halo_rows);
  if (!halo_rows_.empty()) halo_part_.emplace(queue, std::move(parts.halo));
  queue.wait();  // so that whoever times this sees all of it
}

template <class T>
void Matrix<T>::multiply(const Vectors<T>& x, Vectors<T>& y, const HaltFlags& halts) {
  multiply_parts({halts, x, y, no_form_});
}

template <class T>
void Matrix<T>::multiply(const Vectors<T>& x, Vectors<T>& y, const HaltFlags& halts,
                         Buffer<double>& forms) {
  multiply_parts({halts, x, y, x.count() == 1 ? forms : no_form_});
  if (x.count() == 1) return;
  queue_->submit(kernels::RealDot<T>{}, read(halts), read(x), read(y), write(forms));
}

template <class T>
void Matrix<T>::multiply_parts(const Operands<T>& operands) {
  const auto& [halts, x, y, form] = operands;
  exchange_.update(x, [&] { local_.format->multiply(*queue_, operands); });
  if (!halo_part_) return;
  if (halo_product_.length() == 0 || halo_product_.count() != x.count()) {
    halo_product_ = Vectors<T>(halo_rows_.size(), x.count());
  }
  halo_part_->multiply(*queue_, {halts, exchange_.halo(), halo_product_, no_form_});
  queue_->submit(kernels::AddRows<T>{}, read(halts), read(halo_rows_), read(halo_product_), read(x),
                 read_write(y), read_write(form));
}

#define SPARSEC_INSTANTIATE(T) template class Matrix<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
