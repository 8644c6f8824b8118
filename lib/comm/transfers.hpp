#pragma once

#include <mpi.h>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "comm/communicator.hpp"

namespace sparsec {

/// Keeps apart the messages of transfers that are under way at the same time.
enum class Channel { exchange, halo, ring, ring_return };

const char* name_of(Channel channel);

/// Messages in flight between pairs of ranks. Both sides must know a message's length, and its
/// memory must stay put until `wait` returns. An empty message is not sent.
class Transfers {
 public:
  /// MPI counts in int, so longer messages travel in pieces.
  static constexpr std::size_t default_piece_bytes = std::size_t{1} << 30U;

  Transfers(const Communicator& comm, Channel channel,
            std::size_t piece_bytes = default_piece_bytes)
      : comm_(&comm), channel_(channel), piece_bytes_(piece_bytes) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  template <class T>
  void send(int to, std::span<const T> message) {
    send_bytes(to, std::as_bytes(message));
  }

  template <class T>
  void receive(int from, std::span<T> message) {
    receive_bytes(from, std::as_writable_bytes(message));
  }

  /// Lets MPI make progress: it moves long messages only while it is called.
  void poll();
  void wait();

  /// Some of the requests made since the last `wait()`, which are numbered from 0.
  struct Range {
    std::size_t first;
    std::size_t end;
  };
  std::size_t request_count() const { return requests_.size(); }
  bool test(Range range);
  void wait(Range range);

 private:
  void send_bytes(int to, std::span<const std::byte> message);
  void receive_bytes(int from, std::span<std::byte> message);

  MPI_Request* new_request(std::size_t bytes, bool sends);
  /// Ends the span in the trace. It began with the first send, or else the first receive.
  void land();

  const Communicator* comm_;
  Channel channel_;
  std::size_t piece_bytes_;
  std::vector<MPI_Request> requests_;
  std::optional<Span> flight_;
  bool has_sent_ = false;  ///< in this flight
};

/// What each rank will send to this one, given what this one will send to each.
std::vector<GlobalIndex> exchange_counts(const Communicator& comm,
                                         std::span<const GlobalIndex> outgoing);

}  // namespace sparsec
