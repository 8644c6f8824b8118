#pragma once

#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/transfers.hpp"
#include "kernels/primitives/elements.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// Who sends which of its elements to whom, so that each rank gets the remote ones that it needs.
struct HaloPlan {
  struct Neighbour {
    int rank;
    std::size_t first;
    std::size_t count;
  };

  /// `needed` lists indices that other ranks own, in rising order. The halo has the same order.
  HaloPlan(const Communicator& comm, const Partition& partition,
           std::span<const GlobalIndex> needed);

  std::vector<Neighbour> senders;    ///< parts of the halo
  std::vector<Neighbour> receivers;  ///< parts of `exported`
  std::vector<LocalIndex> exported;
};

/// Keeps a copy of the remote elements of a vector, by a plan that is made once.
template <class T>
class HaloExchange {
 public:
  HaloExchange(const Communicator& comm, Queue& queue, const Partition& partition,
               std::span<const GlobalIndex> needed)
      : queue_(&queue),
        plan_(comm, partition, needed),
        transfers_(comm, Channel::halo),
        outbox_(plan_.exported.size()),
        halo_(needed.size()) {
    queue.assign(exported_, plan_.exported);
  }

  /// Brings the halo of `owned` up to date. The tasks that `submit_local_work` submits run while
  /// the messages travel; they must not touch the halo.
  template <class Work>
  void update(const Buffer<T>& owned, const Work& submit_local_work) {
    if (outbox_.empty() && halo_.empty()) {
      submit_local_work();
      return;
    }
    queue_->submit(kernels::Gather<T>{}, read(exported_), read(owned), write(outbox_));
    if (queue_->has_device()) {
      queue_->prefetch(outbox_);
      submit_local_work();  // returns at once, and keeps the GPU busy during the waits below
      post_messages();
    } else {
      post_messages();
      const Queue::Polling polling(*queue_, [this] { transfers_.poll(); });
      submit_local_work();
    }
    transfers_.wait();
  }

  const Buffer<T>& halo() const { return halo_; }

 private:
  void post_messages() {
    const std::span<T> halo = queue_->on_host(write(halo_));
    for (const auto& from : plan_.senders) {
      transfers_.receive(from.rank, halo.subspan(from.first, from.count));
    }
    const std::span<const T> outbox = queue_->fetch(outbox_);
    for (const auto& to : plan_.receivers) {
      transfers_.send(to.rank, outbox.subspan(to.first, to.count));
    }
  }

  Queue* queue_;
  HaloPlan plan_;
  Transfers transfers_;
  Buffer<LocalIndex> exported_;
  Buffer<T> outbox_;
  Buffer<T> halo_;
};

}  // namespace sparsec
