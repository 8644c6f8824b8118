#pragma once

#include <array>

#include "runtime/profile.hpp"

namespace sparsec {

/// Times work on a device for the profile. Timers are used in a ring and read as late as can be, so
/// the host does not wait for them.
class DeviceTimers {
 public:
  DeviceTimers(Device& device, Profile& profile) : device_(&device), profile_(&profile) {}

  /// Times what is put into the span's stream until `stop`.
  void start(Sample sample, const Span& span);
  void stop();

  /// Waits for all that was timed.
  void read_all();

 private:
  struct Reading {
    Sample sample;
    Span span;
  };

  void read_oldest();

  Device* device_;
  Profile* profile_;
  std::array<Reading, timer_count> readings_{};
  std::size_t stopped_ = 0;
  std::size_t read_ = 0;
};

}  // namespace sparsec
