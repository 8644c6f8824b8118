#pragma once

#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/transfers.hpp"
#include "kernels/vector/rows.hpp"
#include "runtime/queue.hpp"
#include "runtime/vectors.hpp"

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

  /// Starts the messages, for records of `width` elements.
  template <class T>
  void post(Transfers& transfers, std::span<const T> outgoing, std::span<T> incoming,
            std::size_t width) const {
    for (const auto& from : senders)
      transfers.receive(from.rank, incoming.subspan(from.first * width, from.count * width));
    for (const auto& to : receivers)
      transfers.send(to.rank, outgoing.subspan(to.first * width, to.count * width));
  }

  std::vector<Neighbour> senders;    ///< parts of the halo
  std::vector<Neighbour> receivers;  ///< parts of `exported`
  std::vector<LocalIndex> exported;
};

/// Keeps a copy of the remote rows of some vectors, by a plan that is made once. A neighbour gets
/// one message, however many the vectors are.
template <class T>
class HaloExchange {
 public:
  HaloExchange(const Communicator& comm, Queue& queue, const Partition& partition,
               std::span<const GlobalIndex> needed)
      : queue_(&queue),
        plan_(comm, partition, needed),
        transfers_(comm, Channel::halo),
        halo_(needed.size(), 1) {
    queue.assign(exported_, plan_.exported);
  }

  /// Brings the halo of `owned` up to date. The tasks that `submit_local_work` submits run while
  /// the messages travel; they must not touch the halo.
  template <class Work>
  void update(const Vectors<T>& owned, const Work& submit_local_work) {
    if (exported_.empty() && halo_.length() == 0) {
      submit_local_work();
      return;
    }
    const std::size_t count = owned.count();
    if (halo_.count() != count) halo_ = Vectors<T>(halo_.length(), count);
    outbox_.resize(exported_.size() * count);
    inbox_.resize(halo_.length() * count);
    Buffer<T>& inbox = count == 1 ? halo_.buffer() : inbox_;

    queue_->submit(kernels::PackRows<T>{}, read(exported_), read(owned), write(outbox_));
    if (queue_->has_device()) {
      queue_->prefetch(outbox_);
      submit_local_work();  // returns at once, and keeps the GPU busy during the waits below
      post_messages(inbox, count);
    } else {
      post_messages(inbox, count);
      const Queue::Polling polling(*queue_, [this] { transfers_.poll(); });
      submit_local_work();
    }
    transfers_.wait();
    if (count > 1) queue_->submit(kernels::UnpackRows<T>{}, read(inbox_), write(halo_));
  }

  const Vectors<T>& halo() const { return halo_; }

 private:
  void post_messages(Buffer<T>& inbox, std::size_t count) {
    const std::span<T> incoming = queue_->on_host(write(inbox));
    plan_.post(transfers_, queue_->fetch(outbox_), incoming, count);
  }

  Queue* queue_;
  HaloPlan plan_;
  Transfers transfers_;
  Buffer<LocalIndex> exported_;
  Buffer<T> outbox_;
  Buffer<T> inbox_;
  Vectors<T> halo_;
};

}  // namespace sparsec
