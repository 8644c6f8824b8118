#pragma once

#include <array>
#include <cstddef>

#include "runtime/device.hpp"
#include "runtime/pool.hpp"

namespace sparsec {

/// Raises `clock` so that it also stands for the work of `other`.
void merge(Clock& clock, const Clock& other);

/// Orders work across a device's streams by vector clocks, with no wait that is already implied.
class Streams {
 public:
  explicit Streams(Device& device) : device_(&device) {}

  /// The compute stream for work that needs `needs`: one whose last work it needs anyway, or else
  /// the one that has rested longest.
  std::size_t choose(const Clock& needs);

  /// Makes the stream's next work wait for `needs`.
  void begin(std::size_t stream, const Clock& needs);

  /// Ends the work that was put into the stream since `begin`.
  Stamp end(std::size_t stream);

  void wait_on_host(const Clock& needs);
  void wait_for_all() { wait_on_host(issued_); }

 private:
  Device* device_;
  Clock issued_{};
  Clock finished_{};                         ///< as far as the host has seen
  std::array<Clock, stream_count> after_{};  ///< what each stream has already waited for
  std::array<std::uint64_t, compute_streams> last_chosen_{};
  std::uint64_t choices_ = 0;
};

}  // namespace sparsec
