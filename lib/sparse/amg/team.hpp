#pragma once

#include "comm/halo_exchange.hpp"
#include "kernels/primitives/elements.hpp"
#include "sparse/device_rows.hpp"

namespace sparsec::amg {

/// Who builds a hierarchy. All ranks call each function that takes one together.
struct Team {
  const Communicator& comm;
  Queue& queue;
};

/// Brings arrays up to date that have a record for each column: the own ones, then the halo.
class ColumnHalo {
 public:
  ColumnHalo(const Team& team, const Columns& columns)
      : team_(team), plan_(team.comm, columns.partition, columns.halo), size_(columns.halo.size()) {
    team.queue.assign(exported_, plan_.exported);
  }

  /// Each record is `width` elements.
  template <class T>
  void update(Buffer<T>& records, unsigned width = 1) const {
    if (exported_.empty() && size_ == 0) return;
    Queue& queue = team_.queue;
    Buffer<T> outbox(exported_.size() * width);
    Buffer<T> inbox(size_ * width);
    queue.submit(kernels::Gather<T>{width}, read(exported_), read(records), write(outbox));
    Courier courier(team_.comm, queue, Channel::halo);
    plan_.post(courier, outbox, inbox, width);
    courier.finish();
    queue.submit(kernels::CopyToEnd<T>{}, read(inbox), read_write(records));
  }

 private:
  Team team_;
  HaloPlan plan_;
  std::size_t size_;
  Buffer<LocalIndex> exported_;
};

}  // namespace sparsec::amg
