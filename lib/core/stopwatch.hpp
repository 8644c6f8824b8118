#pragma once

#include <chrono>

namespace sparsec {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Adds its own lifetime to a running total of seconds.
class ScopedTimer {
 public:
  explicit ScopedTimer(double& total) : total_(&total) {}
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;
  ~ScopedTimer() { *total_ += stopwatch_.seconds(); }

 private:
  double* total_;
  Stopwatch stopwatch_;
};

}  // namespace sparsec
