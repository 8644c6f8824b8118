// Where a rank's time and traffic go. Nothing here steers a result.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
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

  /// Counts a call. Returns how many calls it stands for if it is to be timed, and else 0.
  std::uint64_t count(bool insists = false) {
    if (++calls_ < due_ && !insists) return 0;
    const auto gap = static_cast<std::uint64_t>(growth_ * static_cast<double>(calls_));
    due_ = calls_ + std::clamp<std::uint64_t>(gap, 1, longest_gap_);
    return calls_ - std::exchange(last_timed_, calls_);
  }

 private:
  std::uint64_t calls_ = 0;
  std::uint64_t last_timed_ = 0;
  std::uint64_t due_;
  double growth_;
  std::uint64_t longest_gap_;
};

/// The tasks of one name and about one size, on one worker.
struct Cost {
  const char* name;
  Worker worker;
  std::uint64_t calls = 0;
  Sampling sampling{1, 0.3, 61};

  std::uint64_t calls_covered = 0;  ///< by the samples so far
  double seconds_covered = 0;
  double latest_sample = 0;

  double seconds() const {
    return seconds_covered + latest_sample * static_cast<double>(calls - calls_covered);
  }
};

/// One call that is timed, and how many it stands for; or none, if that is 0.
struct Sample {
  Cost* cost = nullptr;
  std::uint64_t weight = 0;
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
    return costs_.try_emplace(key, name, worker).first->second;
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
