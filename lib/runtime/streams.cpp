#include "runtime/streams.hpp"

#include <algorithm>

namespace sparsec {

void merge(Clock& clock, const Clock& other) {
  for (std::size_t s = 0; s < stream_count; ++s) clock[s] = std::max(clock[s], other[s]);
}

std::size_t Streams::choose(const Clock& needs) {
  const auto priority = [&](std::size_t s) {
    const bool continues = needs[s] != 0 && needs[s] == issued_[s];
    return continues ? choices_ + 1 + last_chosen_[s] : choices_ - last_chosen_[s];
  };
  std::size_t best = 0;
  for (std::size_t s = 1; s < compute_streams; ++s) {
    if (priority(s) > priority(best)) best = s;
  }
  last_chosen_[best] = ++choices_;
  return best;
}

void Streams::begin(std::size_t stream, const Clock& needs) {
  for (std::size_t s = 0; s < stream_count; ++s) {
    if (s == stream || needs[s] <= std::max(after_[stream][s], finished_[s])) continue;
    device_->make_stream_wait(stream, {s, needs[s]});
    after_[stream][s] = needs[s];
  }
}

Stamp Streams::end(std::size_t stream) {
  const Stamp stamp{stream, ++issued_[stream]};
  device_->record(stamp);
  return stamp;
}

void Streams::wait_on_host(const Clock& needs) {
  for (std::size_t s = 0; s < stream_count; ++s) {
    if (needs[s] <= finished_[s]) continue;
    device_->make_host_wait({s, needs[s]});
    finished_[s] = needs[s];
  }
}

}  // namespace sparsec
