#include "comm/courier.hpp"

#include <limits>

namespace sparsec {

std::vector<Portion> portions_from(std::span<const LocalIndex> starts) {
  std::vector<Portion> portions;
  for (int rank = 0; rank + 1 < std::ssize(starts); ++rank) {
    const LocalIndex count = starts[rank + 1] - starts[rank];
    if (count > 0) portions.push_back({rank, count});
  }
  return portions;
}

Courier::Courier(const Communicator& comm, Queue& queue, Channel channel, std::size_t slice_bytes)
    : queue_(&queue),
      memory_(queue.options.message_memory),
      slice_bytes_(queue.has_device() && memory_ == Memory::host
                       ? slice_bytes
                       : std::numeric_limits<std::size_t>::max()),
      transfers_(comm, channel) {}

void Courier::send_bytes(Access access, std::span<const Portion> portions, std::size_t row_bytes) {
  const bool is_next = outgoing_.posted == outgoing_.parcels.size();
  const bool is_at_hand =
      !queue_->has_device() || (memory_ == Memory::host && access.storage->in(memory_).valid.all());
  for (const Parcel& parcel : add_parcels(outgoing_, access, portions, row_bytes)) {
    if (is_next && is_at_hand) {
      post_next(outgoing_);
    } else {
      queue_->prefetch(*parcel.storage, memory_);
    }
  }
  if (!is_at_hand) queue_->hurry(*access.storage);
}

void Courier::receive_bytes(Access access, std::span<const Portion> portions,
                            std::size_t row_bytes) {
  add_parcels(incoming_, access, portions, row_bytes);
  while (memory_ == Memory::host && incoming_.posted < incoming_.parcels.size()) {
    post_next(incoming_);
  }
}

std::span<Courier::Parcel> Courier::add_parcels(Line& line, Access access,
                                                std::span<const Portion> portions,
                                                std::size_t row_bytes) {
  // Both ranks cut a message at the same places, whatever else their buffers hold.
  const std::size_t first = line.parcels.size();
  std::vector<std::size_t> cuts;
  std::size_t offset = 0;
  for (const auto& [rank, count] : portions) {
    for (std::size_t left = count * row_bytes; left > 0;) {
      const std::size_t bytes = std::min(left, slice_bytes_);
      if (offset == 0 || line.parcels.back().bytes + bytes > slice_bytes_) {
        if (offset > 0) cuts.push_back(offset);
        line.parcels.push_back({access.storage});
      }
      line.parcels.back().messages.push_back({rank, bytes});
      line.parcels.back().bytes += bytes;
      offset += bytes;
      left -= bytes;
    }
  }
  if (offset != access.storage->bytes) throw std::logic_error("portions must cover their buffer");

  const auto added = std::span(line.parcels).subspan(first);
  if (cuts.empty()) return added;
  const Split& split = splits_.emplace_back(queue_->split_bytes(access, cuts));
  for (std::size_t k = 0; k < added.size(); ++k) added[k].storage = split.parts()[k].get();
  return added;
}

void Courier::post_next(Line& line) {
  const bool sends = &line == &outgoing_;
  Parcel& parcel = line.parcels[line.posted++];
  std::span<std::byte> rest = queue_->hand_over({parcel.storage, sends, !sends}, memory_);
  parcel.requests.first = transfers_.request_count();
  for (const auto& [rank, bytes] : parcel.messages) {
    sends ? transfers_.send<std::byte>(rank, rest.first(bytes))
          : transfers_.receive(rank, rest.first(bytes));
    rest = rest.subspan(bytes);
  }
  parcel.requests.end = transfers_.request_count();
}

void Courier::poll() {
  while (outgoing_.posted < outgoing_.parcels.size()) post_next(outgoing_);
  transfers_.poll();
}

void Courier::finish() {
  while (incoming_.posted < incoming_.parcels.size()) post_next(incoming_);
  auto arrival = incoming_.parcels.begin();
  while (outgoing_.posted < outgoing_.parcels.size()) {
    post_next(outgoing_);
    while (arrival != incoming_.parcels.end() && transfers_.test(arrival->requests)) {
      upload(*arrival++);
    }
  }
  for (; queue_->has_device() && arrival != incoming_.parcels.end(); ++arrival) {
    transfers_.wait(arrival->requests);
    upload(*arrival);
  }
  transfers_.wait();
  splits_.clear();
  for (Line* line : {&outgoing_, &incoming_}) {
    line->parcels.clear();
    line->posted = 0;
  }
}

void Courier::upload(const Parcel& parcel) {
  // Many of OpenCL's tasks run on the CPU, so there it takes an earlier use on the device.
  Storage& whole = parcel.storage->whole ? *parcel.storage->whole : *parcel.storage;
  if (queue_->worker() == Worker::cuda || whole.in(Memory::device).block) {
    queue_->prefetch(*parcel.storage, Memory::device);
  }
}

}  // namespace sparsec
