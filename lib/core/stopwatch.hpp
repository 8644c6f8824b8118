#pragma once

#include <chrono>

namespace sparsec {

/// A steady clock, which all processes of a node share.
inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Stopwatch {
 public:
  double seconds() const { return seconds_now() - start_; }

 private:
  double start_ = seconds_now();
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
