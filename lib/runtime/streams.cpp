#include "runtime/streams.hpp"

#include <algorithm>

namespace sparsec {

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

void Streams::begin(std::size_t stream, const Clock& needs, bool is_long) {
  if (is_long) record_unless_done(stream);
  for (std::size_t s = 0; s < stream_count; ++s) {
    if (s == stream || needs[s] <= std::max(after_[stream][s], finished_[s])) continue;
    record_unless_done(stream);  // a wait may be long too
    const Event event = event_after({s, needs[s]});
    device_->make_stream_wait(stream, event);
    after_[stream][s] = serial_of(event);
  }
}

bool Streams::has_finished(const Clock& needs) const {
  return std::ranges::equal(needs, finished_, std::less_equal());
}

void Streams::wait_on_host(const Clock& needs) {
  for (std::size_t s = 0; s < stream_count; ++s) {
    if (needs[s] <= finished_[s]) continue;
    const Event event = event_after({s, needs[s]});
    device_->make_host_wait(event);
    finished_[s] = serial_of(event);
  }
}

void Streams::record_unless_done(std::size_t stream) {
  Events& events = events_[stream];
  if (events.serial(events.count) == issued_[stream]) return;
  device_->record({stream, events.count + 1});
  events.serial(++events.count) = issued_[stream];
}

Event Streams::event_after(Stamp stamp) {
  Events& events = events_[stamp.stream];
  if (events.serial(events.count) < stamp.serial) record_unless_done(stamp.stream);
  std::uint64_t number = events.count;
  while (events.count - number + 1 < events_kept && events.serial(number - 1) >= stamp.serial) {
    --number;
  }
  return {stamp.stream, number};
}

}  // namespace sparsec
