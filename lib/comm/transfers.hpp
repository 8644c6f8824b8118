#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
#include <vector>

#include "comm/communicator.hpp"

namespace sparsec {

/// Keeps apart the messages of transfers that are under way at the same time.
enum class Channel { exchange, halo, ring, ring_return };

/// Messages in flight between pairs of ranks. Both sides must know a message's length, and its
/// memory must stay put until `wait` returns. An empty message is not sent.
class Transfers {
 public:
  /// MPI counts in int, so longer messages travel in pieces.
  static constexpr std::size_t default_piece_bytes = std::size_t{1} << 30U;

  Transfers(const Communicator& comm, Channel channel,
            std::size_t piece_bytes = default_piece_bytes)
      : comm_(comm.handle()), tag_(static_cast<int>(channel)), piece_bytes_(piece_bytes) {}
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

 private:
  void send_bytes(int to, std::span<const std::byte> message);
  void receive_bytes(int from, std::span<std::byte> message);

  MPI_Comm comm_;
  int tag_;
  std::size_t piece_bytes_;
  std::vector<MPI_Request> requests_;
};

/// What each rank will send to this one, given what this one will send to each.
std::vector<GlobalIndex> exchange_counts(const Communicator& comm,
                                         std::span<const GlobalIndex> outgoing);

}  // namespace sparsec
