#include "comm/transfers.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace sparsec {

const char* name_of(Channel channel) {
  constexpr std::array names{"exchange", "halo exchange", "ring", "ring returns"};
  return names[static_cast<std::size_t>(channel)];
}

Transfers::~Transfers() {
  // Requests are left only when an error unwinds the stack. Waiting for them could hang, and MPI
  // need not honour a cancel.
  const auto is_open = [](MPI_Request request) { return request != MPI_REQUEST_NULL; };
  if (std::ranges::any_of(requests_, is_open)) has_abandoned_messages() = true;
}

void Transfers::send_bytes(int to, std::span<const std::byte> message) {
  for (std::size_t at = 0; at < message.size(); at += piece_bytes_) {
    const auto length = static_cast<int>(std::min(piece_bytes_, message.size() - at));
    MPI_Isend(&message[at], length, MPI_BYTE, to, static_cast<int>(channel_), comm_->handle(),
              new_request(length, true));
  }
}

void Transfers::receive_bytes(int from, std::span<std::byte> message) {
  for (std::size_t at = 0; at < message.size(); at += piece_bytes_) {
    const auto length = static_cast<int>(std::min(piece_bytes_, message.size() - at));
    MPI_Irecv(&message[at], length, MPI_BYTE, from, static_cast<int>(channel_), comm_->handle(),
              new_request(length, false));
  }
}

MPI_Request* Transfers::new_request(std::size_t bytes, bool sends) {
  if (!flight_ && comm_->profile()->trace()) {
    const Lane lane{Lane::Kind::messages, static_cast<std::size_t>(channel_)};
    flight_ = {name_of(channel_), lane, {seconds_now(), 0}};
    has_sent_ = false;
  }
  if (flight_) {
    flight_->bytes += bytes;
    if (sends && !std::exchange(has_sent_, true)) flight_->time.start = seconds_now();
  }
  return &requests_.emplace_back();
}

void Transfers::land() {
  if (!flight_) return;
  flight_->time.length = seconds_now() - flight_->time.start;
  comm_->profile()->add({}, *flight_);
  flight_.reset();
}

bool Transfers::test(Range range) {
  int done = 0;
  MPI_Testall(static_cast<int>(range.end - range.first), requests_.data() + range.first, &done,
              MPI_STATUSES_IGNORE);
  return done != 0;
}

void Transfers::wait(Range range) {
  const auto span = comm_->waiting("MPI wait");
  MPI_Waitall(static_cast<int>(range.end - range.first), requests_.data() + range.first,
              MPI_STATUSES_IGNORE);
}

void Transfers::poll() {
  if (!requests_.empty() && test({0, requests_.size()})) land();
}

void Transfers::wait() {
  if (!requests_.empty()) wait({0, requests_.size()});
  requests_.clear();
  land();
}

std::vector<GlobalIndex> exchange_counts(const Communicator& comm,
                                         std::span<const GlobalIndex> outgoing) {
  std::vector<GlobalIndex> incoming(outgoing.size());
  const auto span = comm.waiting("MPI all to all");
  MPI_Alltoall(outgoing.data(), 1, MPI_INT64_T, incoming.data(), 1, MPI_INT64_T, comm.handle());
  return incoming;
}

}  // namespace sparsec
