#pragma once

#include <optional>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/courier.hpp"
#include "kernels/vector/rows.hpp"
#include "runtime/queue.hpp"
#include "runtime/records.hpp"

namespace sparsec {

/// Who sends which of its elements to whom, so that each rank gets the remote ones that it needs.
struct HaloPlan {
  /// `needed` lists indices that other ranks own, in rising order. The halo has the same order.
  HaloPlan(const Communicator& comm, const Partition& partition,
           std::span<const GlobalIndex> needed);

  /// Starts the messages, for records of `width` elements.
  template <class T>
  void post(Courier& courier, const Buffer<T>& outgoing, Buffer<T>& incoming,
            std::size_t width) const {
    courier.receive(incoming, senders, width);
    courier.send(outgoing, receivers, width);
  }

  std::vector<Portion> senders;    ///< of the halo
  std::vector<Portion> receivers;  ///< of `exported`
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
        courier_(comm, queue, Channel::halo),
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
    if (halo_.count() != count) make_room(count);
    outbox_.resize(exported_.size() * count);
    queue_->submit(kernels::PackRows<T>{}, read(exported_), read(owned), write(outbox_));
    plan_.post(courier_, outbox_, count == 1 ? halo_.buffer() : halo_rows_, count);
    courier_.finish_during(submit_local_work);
  }

  const Vectors<T>& halo() const { return halo_; }

 private:
  void make_room(std::size_t count) {
    layouts_.reset();
    halo_ = Vectors<T>(halo_.length(), count);
    if (count == 1) return;
    halo_rows_ = Buffer<T>(halo_.length() * count);
    layouts_.emplace(halo_rows_, halo_);
  }

  Queue* queue_;
  HaloPlan plan_;
  Courier courier_;
  Buffer<LocalIndex> exported_;
  Buffer<T> outbox_;
  Vectors<T> halo_;
  Buffer<T> halo_rows_;  ///< the halo as it arrives, if it is several vectors
  std::optional<Records> layouts_;
};

}  // namespace sparsec
