#pragma once

#include <array>
#include <cstddef>

#include "runtime/device.hpp"
#include "runtime/pool.hpp"

namespace sparsec {

/// The end of one piece of work. Serial numbers rise from 1 within each stream.
struct Stamp {
  std::size_t stream;
  std::uint64_t serial;
};

/// Orders work across a device's streams by vector clocks, with no wait that is already implied.
///
/// An event costs half as much as a launch, so a run of short tasks gets none until something waits
/// for one of them. That wait then covers the rest of the run, but never anything long.
class Streams {
 public:
  explicit Streams(Device& device) : device_(&device) {}

  /// The compute stream for work that needs `needs`: one whose last work it needs anyway, or else
  /// the one that has rested longest.
  std::size_t choose(const Clock& needs);

  /// Makes the stream's next work wait for `needs`.
  void begin(std::size_t stream, const Clock& needs, bool is_long);

  /// Ends the work that was put into the stream since `begin`.
  Stamp end(std::size_t stream) { return {stream, ++issued_[stream]}; }

  /// As far as the host has seen.
  bool has_finished(const Clock& needs) const;
  void wait_on_host(const Clock& needs);
  const Clock& issued() const { return issued_; }

 private:
  /// The serial number that each of a stream's latest events follows, by the event's number.
  struct Events {
    std::array<std::uint64_t, events_kept> serials{};
    std::uint64_t count = 0;

    std::uint64_t& serial(std::uint64_t number) { return serials[number % events_kept]; }
  };

  void record_unless_done(std::size_t stream);
  /// The earliest one that is still kept.
  Event event_after(Stamp stamp);
  std::uint64_t serial_of(Event event) { return events_[event.stream].serial(event.number); }

  Device* device_;
  Clock issued_{};
  Clock finished_{};
  std::array<Clock, stream_count> after_{};  ///< what each stream has already waited for
  std::array<Events, stream_count> events_{};
  std::array<std::uint64_t, compute_streams> last_chosen_{};
  std::uint64_t choices_ = 0;
};

}  // namespace sparsec
