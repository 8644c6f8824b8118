#pragma once

#include "runtime/opencl/programs.hpp"

namespace sparsec::opencl {

/// The commands that went into a stream while it was timed.
struct Timer {
  Owner<cl_event> first;
  Owner<cl_event> last;  ///< null if there was only one
  double submitted = 0;  ///< the host's time when the first was, which ties the two clocks together

  Interval read(const Api& api) const;
};

/// Commands that run in order. A queue that can time commands makes each of them several
/// microseconds slower, so those that are not timed take another.
class Stream final : public kernels::opencl::Stream {
 public:
  Stream(const Context& context, const Allocations& allocations, Programs& programs);

  void launch(const Function& function, kernels::opencl::Grid grid,
              const Arguments& arguments) override;
  void clear(kernels::Out<std::byte> target) override;
  void copy(kernels::In<std::byte> source, kernels::Out<std::byte> target) override;
  void upload(void* to, const void* from, std::size_t bytes);
  void download(void* to, const void* from, std::size_t bytes);

  /// An event at the present end.
  Owner<cl_event> mark();
  void wait_for(cl_event event);

  /// A driver may hold commands back until this is called.
  void flush();
  cl_int finish() noexcept { return api_->clFinish(queue_); }

  /// Null stops the timing.
  void time_with(Timer* timer) { timer_ = timer; }

 private:
  void go_on_in(cl_command_queue queue);

  /// Calls one of the clEnqueue functions, given its arguments between the queue and the events.
  template <class Enqueue, class... Values>
  void enqueue(std::string_view action, Enqueue* function, Values... values);

  const Api* api_;
  const Allocations* allocations_;
  Programs* programs_;
  Owner<cl_command_queue> plain_queue_;
  Owner<cl_command_queue> timed_queue_;
  cl_command_queue queue_;  ///< the one with the latest command
  Timer* timer_ = nullptr;
};

}  // namespace sparsec::opencl
