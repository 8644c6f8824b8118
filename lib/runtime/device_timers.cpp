#include "runtime/device_timers.hpp"

namespace sparsec {

void DeviceTimers::start(Sample sample, const Span& span) {
  if (stopped_ - read_ == timer_count) read_oldest();
  readings_[stopped_ % timer_count] = {sample, span};
  device_->start_timer(span.lane.number, stopped_ % timer_count);
}

void DeviceTimers::stop() {
  const std::size_t timer = stopped_ % timer_count;
  device_->stop_timer(readings_[timer].span.lane.number, timer);
  ++stopped_;
}

void DeviceTimers::read_all() {
  while (read_ < stopped_) read_oldest();
}

void DeviceTimers::read_oldest() {
  const std::size_t timer = read_++ % timer_count;
  auto& [sample, span] = readings_[timer];
  span.time = device_->read_timer(timer);
  profile_->add(sample, span);
}

}  // namespace sparsec
