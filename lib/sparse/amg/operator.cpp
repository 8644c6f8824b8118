#include "sparse/amg/operator.hpp"

namespace sparsec::amg {
namespace {

template <class V, class View, class... Marks>
void submit_blend(Queue& queue, const MarkGroup<View, Marks...>& matrix,
                  const kernels::BlendWeights<RealOf<V>>& weights, const Vectors<V>& x,
                  const Vectors<V>& b, Vectors<V>& y) {
  const auto operands = group<kernels::BlendOperands<V>>(
      Plain{weights}, read(x.buffer()), read(b.buffer()),
      weights.of_y == 0 ? write(y.buffer()) : read_write(y.buffer()));
  queue.submit(kernels::Blend<V, View>{}, matrix, operands);
}

}  // namespace

template <class V>
Operator<V>::Operator(const Team& team, const DeviceRows<V>& rows, bool may_be_banded)
    : queue_(&team.queue),
      exchange_(team.comm, team.queue, rows.columns.partition, rows.columns.halo),
      parts_(team.queue, rows),
      halo_product_(parts_.halo_rows.size(), 1) {
  if (!may_be_banded || rows.csr.rows() == 0) return;
  DiaFormat<V> diagonals(*queue_, parts_.local);
  if (diagonals.bytes() >= parts_.local.bytes()) return;
  diagonals.fill(*queue_, parts_.local);
  diagonals_ = std::move(diagonals);
  parts_.local = {};
}

template <class V>
void Operator<V>::blend(const Weights& weights, const Vectors<V>& x, const Vectors<V>& b,
                        Vectors<V>& y) {
  exchange_.update(x, [&] {
    if (y.length() == 0) return;
    diagonals_ ? submit_blend(*queue_, diagonals_->view(), weights, x, b, y)
               : submit_blend(*queue_, parts_.local.view(), weights, x, b, y);
  });
  if (parts_.halo_rows.empty()) return;
  const Vectors<V>& halo = exchange_.halo();
  submit_blend<V>(*queue_, parts_.halo.view(), {weights.of_product}, halo, halo, halo_product_);
  Buffer<double> no_form;
  queue_->submit(kernels::AddRows<V>{}, read(HaltFlags{}), read(parts_.halo_rows),
                 read(halo_product_), read(y), read_write(y), read_write(no_form));
}

#define SPARSEC_INSTANTIATE(V) template class Operator<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::amg
