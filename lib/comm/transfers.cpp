#include "comm/transfers.hpp"

#include <algorithm>

namespace sparsec {

Transfers::~Transfers() {
  // Requests are left only when an error unwinds the stack. Waiting for them could hang.
  for (MPI_Request& request : requests_) {
    if (request == MPI_REQUEST_NULL) continue;
    MPI_Cancel(&request);
    MPI_Request_free(&request);
  }
}

void Transfers::send_bytes(int to, std::span<const std::byte> message) {
  for (std::size_t at = 0; at < message.size(); at += piece_bytes_) {
    const auto length = static_cast<int>(std::min(piece_bytes_, message.size() - at));
    MPI_Isend(&message[at], length, MPI_BYTE, to, tag_, comm_, &requests_.emplace_back());
  }
}

void Transfers::receive_bytes(int from, std::span<std::byte> message) {
  for (std::size_t at = 0; at < message.size(); at += piece_bytes_) {
    const auto length = static_cast<int>(std::min(piece_bytes_, message.size() - at));
    MPI_Irecv(&message[at], length, MPI_BYTE, from, tag_, comm_, &requests_.emplace_back());
  }
}

void Transfers::poll() {
  if (requests_.empty()) return;
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  if (done != 0) requests_.clear();
}

void Transfers::wait() {
  if (requests_.empty()) return;
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
}

std::vector<GlobalIndex> exchange_counts(const Communicator& comm,
                                         std::span<const GlobalIndex> outgoing) {
  std::vector<GlobalIndex> incoming(outgoing.size());
  MPI_Alltoall(outgoing.data(), 1, MPI_INT64_T, incoming.data(), 1, MPI_INT64_T, comm.handle());
  return incoming;
}

}  // namespace sparsec
