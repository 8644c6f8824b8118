#include "runtime/opencl/stream.hpp"

#include <bit>

#include "core/stopwatch.hpp"

namespace sparsec::opencl {

Interval Timer::read(const Api& api) const {
  if (!first) return {submitted, 0};
  cl_event final_event = last ? last.get() : first.get();
  check(api.clWaitForEvents(1, &final_event), "work on the device");
  const auto nanoseconds = [&](cl_event event, cl_profiling_info moment) {
    cl_ulong time = 0;
    check(api.clGetEventProfilingInfo(event, moment, sizeof(time), &time, nullptr),
          "reading a timer");
    return static_cast<std::int64_t>(time);
  };
  const auto queued = nanoseconds(first.get(), CL_PROFILING_COMMAND_QUEUED);
  const auto start = nanoseconds(first.get(), CL_PROFILING_COMMAND_START);
  const auto end = nanoseconds(final_event, CL_PROFILING_COMMAND_END);
  return {submitted + 1e-9 * static_cast<double>(start - queued),
          1e-9 * static_cast<double>(end - start)};
}

Stream::Stream(const Context& context, const Allocations& allocations, Programs& programs)
    : api_(&context.api),
      allocations_(&allocations),
      programs_(&programs),
      plain_queue_(context.make_queue()),
      timed_queue_(context.make_queue(CL_QUEUE_PROFILING_ENABLE)),
      queue_(plain_queue_.get()) {}

void Stream::go_on_in(cl_command_queue queue) {
  if (queue == queue_) return;
  const Owner<cl_event> end = mark();
  queue_ = queue;
  wait_for(end.get());
}

template <class Enqueue, class... Values>
void Stream::enqueue(std::string_view action, Enqueue* function, Values... values) {
  go_on_in((timer_ == nullptr ? plain_queue_ : timed_queue_).get());
  if (timer_ == nullptr) {
    check(function(queue_, values..., 0, nullptr, nullptr), action);
    return;
  }
  if (!timer_->first) timer_->submitted = seconds_now();
  cl_event event = nullptr;
  check(function(queue_, values..., 0, nullptr, &event), action);
  (timer_->first ? timer_->last : timer_->first) = {event, {api_->clReleaseEvent}};
}

void Stream::launch(const Function& function, kernels::opencl::Grid grid,
                    const Arguments& arguments) {
  // The compiler's time is not the task's.
  if (timer_ != nullptr && !programs_->has_compiled(function)) *timer_ = {};
  const std::array<std::size_t, 2> group{function.group, 1};
  const std::array items{grid.width * function.group, grid.height};
  enqueue(function.name, api_->clEnqueueNDRangeKernel, programs_->prepare(function, arguments), 2,
          nullptr, items.data(), group.data());
}

void Stream::clear(kernels::Out<std::byte> target) {
  const auto place = allocations_->place_of(target.data());
  // A longer pattern is written faster, but must divide the offset and the length.
  constexpr std::array<std::byte, 16> zeros{};
  const std::size_t pattern = 1U << std::countr_zero(place.offset | target.size() | zeros.size());
  enqueue("clearing memory", api_->clEnqueueFillBuffer, place.memory, zeros.data(), pattern,
          place.offset, target.size());
}

void Stream::copy(kernels::In<std::byte> source, kernels::Out<std::byte> target) {
  if (source.data() == target.data()) return;  // which OpenCL would refuse
  const auto from = allocations_->place_of(source.data());
  const auto to = allocations_->place_of(target.data());
  enqueue("a copy", api_->clEnqueueCopyBuffer, from.memory, to.memory, from.offset, to.offset,
          target.size());
}

void Stream::upload(void* to, const void* from, std::size_t bytes) {
  const auto place = allocations_->place_of(to);
  enqueue("a copy", api_->clEnqueueWriteBuffer, place.memory, CL_FALSE, place.offset, bytes, from);
}

void Stream::download(void* to, const void* from, std::size_t bytes) {
  const auto place = allocations_->place_of(from);
  enqueue("a copy", api_->clEnqueueReadBuffer, place.memory, CL_FALSE, place.offset, bytes, to);
}

Owner<cl_event> Stream::mark() {
  cl_event event = nullptr;
  check(api_->clEnqueueMarkerWithWaitList(queue_, 0, nullptr, &event), "recording an event");
  Owner<cl_event> owner(event, {api_->clReleaseEvent});
  flush();
  return owner;
}

void Stream::wait_for(cl_event event) {
  check(api_->clEnqueueBarrierWithWaitList(queue_, 1, &event, nullptr), "ordering two streams");
}

void Stream::flush() { check(api_->clFlush(queue_), "starting work on the device"); }

}  // namespace sparsec::opencl
