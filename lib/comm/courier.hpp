#pragma once

#include <span>
#include <vector>

#include "comm/transfers.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// The rows of a buffer that go to one rank, or come from it.
struct Portion {
  int rank;
  std::size_t count;
};

/// Rank r's rows begin at starts[r]; the last start is their total.
std::vector<Portion> portions_from(std::span<const LocalIndex> starts);

/// Moves buffers between ranks while tasks run, wherever their data is.
///
/// With a CUDA-aware MPI, messages go straight from and to the device. Otherwise they pass through
/// pinned memory, and a long buffer is sliced, so that its download, its messages and its upload
/// overlap.
class Courier {
 public:
  /// Shorter slices start the next stage sooner, and each costs a copy and a message.
  static constexpr std::size_t default_slice_bytes = std::size_t{2} << 20U;

  Courier(const Communicator& comm, Queue& queue, Channel channel,
          std::size_t slice_bytes = default_slice_bytes);

  /// The portions cover the buffer in order, and a row is `width` elements. Until `finish`, the
  /// buffer must live, and may only be read.
  template <class T>
  void send(const Buffer<T>& buffer, std::span<const Portion> portions, std::size_t width = 1) {
    send_bytes(read(buffer).access, portions, width * sizeof(T));
  }

  /// Likewise, but the buffer may not be used at all.
  template <class T>
  void receive(Buffer<T>& buffer, std::span<const Portion> portions, std::size_t width = 1) {
    receive_bytes(write(buffer).access, portions, width * sizeof(T));
  }

  template <class T>
  void send(const Buffer<T>& buffer, int to) {
    send(buffer, std::array{Portion{to, buffer.size()}});
  }

  template <class T>
  void receive(Buffer<T>& buffer, int from) {
    receive(buffer, std::array{Portion{from, buffer.size()}});
  }

  /// For a host that is busy with a task: waits for the device to give up what is to be sent, and
  /// lets MPI make progress.
  void poll();

  /// Waits for all the messages. Those that depend on the device are only now started, so give it
  /// its other work first.
  void finish();

  /// The same, after submitting work that is to run while they travel.
  template <class Work>
  void finish_during(const Work& submit_work) {
    {
      const Queue::Polling polling(*queue_, [this] { poll(); });
      submit_work();
    }
    finish();
  }

 private:
  /// A buffer or a slice, and the messages that cover it. Here a portion counts bytes.
  struct Parcel {
    Storage* storage;
    std::vector<Portion> messages;
    std::size_t bytes = 0;
    Transfers::Range requests{};
  };

  /// Messages between two ranks are matched in the order of posting.
  struct Line {
    std::vector<Parcel> parcels;
    std::size_t posted = 0;
  };

  void send_bytes(Access access, std::span<const Portion> portions, std::size_t row_bytes);
  void receive_bytes(Access access, std::span<const Portion> portions, std::size_t row_bytes);
  std::span<Parcel> add_parcels(Line& line, Access access, std::span<const Portion> portions,
                                std::size_t row_bytes);
  void post_next(Line& line);
  void upload(const Parcel& parcel);

  Queue* queue_;
  Memory memory_;
  std::size_t slice_bytes_;
  std::vector<Split> splits_;
  Line outgoing_;
  Line incoming_;
  Transfers transfers_;
};

}  // namespace sparsec
