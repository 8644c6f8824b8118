#include <array>
#include <vector>

#include "core/stopwatch.hpp"
#include "runtime/opencl.hpp"
#include "runtime/opencl/stream.hpp"
#include "runtime/task.hpp"

namespace sparsec {
namespace {

class OpenClDevice final : public Device {
 public:
  OpenClDevice(std::size_t index, std::string_view wanted) : context_(index, wanted) {
    streams_.reserve(stream_count);
    for (std::size_t s = 0; s < stream_count; ++s) {
      streams_.emplace_back(context_, allocations_, programs_);
    }
  }
  OpenClDevice(const OpenClDevice&) = delete;
  OpenClDevice& operator=(const OpenClDevice&) = delete;
  ~OpenClDevice() override { finish_all(); }

  Worker kind() const override { return Worker::opencl; }

  void* allocate(Memory memory, std::size_t bytes) override {
    return allocations_.allocate(memory, bytes);
  }

  void release(Memory memory, void* data) noexcept override {
    finish_all();
    allocations_.release(memory, data);
  }

  std::size_t free_bytes() const override { return allocations_.free_bytes(); }

  void zero(void* data, std::size_t bytes) override {
    streams_[upload_stream].clear({static_cast<std::byte*>(data), bytes});
    opencl::check(streams_[upload_stream].finish(), "clearing memory");
  }

  void copy(std::size_t stream, void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    if (stream == upload_stream) {
      streams_[stream].upload(to, from, bytes);
    } else {
      streams_[stream].download(to, from, bytes);
    }
    streams_[stream].flush();
  }

  void launch(std::size_t stream, const Task& task, TaskRoom room) override {
    task.run(kernels::OpenCl{&streams_[stream], context_.device.traits, room.scratch});
    streams_[stream].flush();
  }

  void record(Event event) override { slot_of(event) = streams_[event.stream].mark(); }

  void make_stream_wait(std::size_t stream, Event event) override {
    streams_[stream].wait_for(slot_of(event).get());
  }

  void make_host_wait(Event event) override {
    cl_event handle = slot_of(event).get();
    opencl::check(context_.api.clWaitForEvents(1, &handle), "work on the device");
  }

  void start_timer(std::size_t stream, std::size_t timer) override {
    timers_[timer] = {.submitted = seconds_now()};
    streams_[stream].time_with(&timers_[timer]);
  }

  void stop_timer(std::size_t stream, std::size_t /*timer*/) override {
    streams_[stream].time_with(nullptr);
  }

  Interval read_timer(std::size_t timer) override { return timers_[timer].read(context_.api); }

 private:
  opencl::Owner<cl_event>& slot_of(Event event) {
    return events_[event.stream][event.number % events_kept];
  }

  void finish_all() noexcept {
    for (opencl::Stream& stream : streams_) stream.finish();
  }

  opencl::Context context_;
  opencl::Allocations allocations_{context_};
  opencl::Programs programs_{context_, allocations_};
  std::vector<opencl::Stream> streams_;
  std::array<std::array<opencl::Owner<cl_event>, events_kept>, stream_count> events_;
  std::array<opencl::Timer, timer_count> timers_;
};

}  // namespace

std::shared_ptr<Device> open_opencl(std::size_t index, std::string_view wanted) {
  return std::make_shared<OpenClDevice>(index, wanted);
}

}  // namespace sparsec
