// Where a rank's time and traffic go. Nothing here steers a result.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/stopwatch.hpp"
#include "runtime/nvtx.hpp"
#include "runtime/trace.hpp"

namespace sparsec {

/// Picks the calls to time, since a timer can cost more than a small task. The gaps grow with the
/// number of calls.
class Sampling {
 public:
  /// A gap is `growth` times the calls before it. The longest should be a prime, so that the
  /// samples do not keep step with a cycle in the work.
  constexpr Sampling(std::uint64_t first, double growth, std::uint64_t longest_gap)
      : due_(first), growth_(growth), longest_gap_(longest_gap) {}

  /// Calls are numbered from 1, and some may be passed over.
  bool picks(std::uint64_t call) {
    if (call < due_) return false;
    const auto gap = static_cast<std::uint64_t>(growth_ * static_cast<double>(call));
    due_ = call + std::clamp<std::uint64_t>(gap, 1, longest_gap_);
    return true;
  }

 private:
  std::uint64_t due_;
  double growth_;
  std::uint64_t longest_gap_;
};

struct Cost;

/// One call that is timed, and how many it stands for. Without a cost, it counts for nothing.
struct Sample {
  Cost* cost = nullptr;
  std::uint64_t weight = 0;
};

/// The tasks of one name and about one size, on one worker.
struct Cost {
  const char* name;
  Worker worker;
  Sampling sampling{1, 0.3, 61};
  std::uint64_t calls = 0;
  std::uint64_t calls_sampled = 0;  ///< up to and with the last that was timed

  double seconds_sampled = 0;
  double latest_sample = 0;

  /// Counts a call, and says whether to time it.
  Sample count(bool insists) {
    if (!sampling.picks(++calls) && !insists) return {};
    return {this, calls - std::exchange(calls_sampled, calls)};
  }

  /// Once all samples are in.
  double seconds() const {
    return seconds_sampled + latest_sample * static_cast<double>(calls - calls_sampled);
  }
};

struct Traffic {
  std::uint64_t copies = 0;
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
  std::uint64_t conversions = 0;
};

class Profile {
 public:
  struct Total {
    std::string_view name;
    Worker worker;
    std::uint64_t calls;
    double seconds;
  };

  /// `bytes` are those of all the task's buffers.
  Cost& cost_of(const char* name, Worker worker, std::size_t bytes) {
    const auto key = std::bit_cast<std::uintptr_t>(name) << 9U | std::bit_width(bytes) << 2U |
                     static_cast<unsigned>(worker);
    auto& [recent_key, recent] = recent_[(key * 0x9e3779b97f4a7c15) >> 56U];
    if (std::exchange(recent_key, key) != key) {
      recent = &costs_.try_emplace(key, name, worker).first->second;
    }
    return *recent;
  }

  void add(Sample sample, const Span& span);

  /// By name and worker, the most costly first.
  std::vector<Total> totals() const;

  void start_trace(std::size_t most_spans) { trace_.emplace(most_spans); }
  const std::optional<Trace>& trace() const { return trace_; }

  Traffic traffic;
  double seconds_waiting = 0;  ///< on other ranks

 private:
  std::unordered_map<std::uintptr_t, Cost> costs_;
  std::array<std::pair<std::uintptr_t, Cost*>, 256> recent_{};  ///< spares most look-ups
  std::optional<Trace> trace_;
};

/// Shows its own lifetime in the trace and in Nsight.
class ScopedSpan {
 public:
  /// If there is a total, the seconds are added to it.
  ScopedSpan(Profile& profile, const char* name, Lane::Kind lane, double* total = nullptr)
      : profile_(&profile), name_(name), lane_(lane), total_(total), range_(name) {}
  ScopedSpan(const ScopedSpan&) = delete;
  ScopedSpan& operator=(const ScopedSpan&) = delete;
  ~ScopedSpan();

 private:
  Profile* profile_;
  const char* name_;
  Lane::Kind lane_;
  double* total_;
  NvtxRange range_;
  double start_ = seconds_now();
};

}  // namespace sparsec
