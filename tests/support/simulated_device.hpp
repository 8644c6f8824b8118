#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <random>
#include <vector>

#include "runtime/records.hpp"

namespace sparsec::test {

inline kernels::Cpu one_core() { return {1, nullptr, nullptr}; }

/// A device in host memory that is as hostile as the rules allow: it runs nothing until the host
/// waits, and then takes its streams in random turns. So a missing dependency changes the result,
/// with no GPU at hand.
class SimulatedDevice final : public Device {
 public:
  using Work = std::function<void()>;

  explicit SimulatedDevice(unsigned seed) : random_(seed) {}

  /// What a kernel's CUDA body calls in place of a launch.
  void launch(const kernels::Cuda& cuda, Work work) {
    enqueue(static_cast<std::size_t>(cuda.multiprocessors), std::move(work));
  }

  std::size_t room = SIZE_MAX;
  int host_waits = 0;
  int events = 0;
  int timers = 0;
  int captures = 0;
  std::array<int, stream_count> work_by_stream{};
  /// How much of each stream's work stood before its latest event.
  std::array<int, stream_count> work_before_event{};

  Worker kind() const override { return Worker::cuda; }

  void* allocate(Memory memory, std::size_t bytes) override {
    if (memory == Memory::device && bytes > room) return nullptr;
    if (memory == Memory::device) room -= bytes;
    return memory_.emplace_back(bytes / sizeof(Line) + 1).data();
  }
  void release(Memory /*memory*/, void* /*data*/) noexcept override {}
  std::size_t free_bytes() const override { return room; }
  void zero(void* data, std::size_t bytes) override { std::memset(data, 0, bytes); }

  void copy(std::size_t stream, void* to, const void* from, std::size_t bytes) override {
    enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  }

  /// There is no stream handle, so the stream's number travels as the multiprocessor count.
  void launch(std::size_t stream, const Task& task, TaskRoom /*room*/) override {
    const auto* conversion = dynamic_cast<const Conversion*>(&task);
    if (conversion == nullptr) {
      task.run(kernels::Cuda{nullptr, static_cast<int>(stream), nullptr, nullptr});
      return;
    }
    for (const kernels::Band& band : conversion->bands(Memory::device)) {
      enqueue(stream, [band, target = conversion->target()] { convert(one_core(), band, target); });
    }
  }

  bool has_graphs() const override { return true; }

  std::unique_ptr<Graph> capture(std::size_t /*stream*/, const Work& submit) override {
    ++captures;
    auto graph = std::make_unique<ListGraph>(*this);
    capturing_ = graph.get();
    submit();
    capturing_ = nullptr;
    return graph;
  }

  void start_timer(std::size_t /*stream*/, std::size_t /*timer*/) override { ++timers; }
  void stop_timer(std::size_t /*stream*/, std::size_t /*timer*/) override {}
  /// All work takes one second.
  Interval read_timer(std::size_t /*timer*/) override { return {0, 1}; }

  void record(Event event) override {
    ++events;
    work_before_event[event.stream] = work_by_stream[event.stream];
    streams_[event.stream].push_back({[=, this] { reached_[event.stream] = event.number; }});
  }

  void make_stream_wait(std::size_t stream, Event event) override {
    streams_[stream].push_back({[] {}, event});
  }

  void make_host_wait(Event event) override {
    ++host_waits;
    while (!has_reached(event)) {
      auto& stream = streams_[random_() % stream_count];
      if (stream.empty() || !has_reached(stream.front().after)) continue;
      stream.front().work();
      stream.pop_front();
    }
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  struct Item {
    Work work;
    Event after{0, 0};
  };

  struct ListGraph final : Graph {
    explicit ListGraph(SimulatedDevice& owner) : device(&owner) {}
    void launch(std::size_t stream) override {
      for (const Work& work : list) device->enqueue(stream, work);
    }
    SimulatedDevice* device;
    std::vector<Work> list;
  };

  bool has_reached(Event event) const { return reached_[event.stream] >= event.number; }

  void enqueue(std::size_t stream, Work work) {
    if (capturing_ != nullptr) {
      capturing_->list.push_back(std::move(work));
      return;
    }
    ++work_by_stream[stream];
    streams_[stream].push_back({std::move(work)});
  }

  std::mt19937 random_;
  std::deque<std::vector<Line>> memory_;
  std::array<std::deque<Item>, stream_count> streams_;
  std::array<std::uint64_t, stream_count> reached_{};
  ListGraph* capturing_ = nullptr;
};

/// Any kernel's CPU body, run as the work of a SimulatedDevice.
template <class Kernel>
struct Simulated {
  static constexpr const char* name = Kernel::name;
  SimulatedDevice* device;
  Kernel kernel{};

  using Views = typename Kernel::Views;
  void run(const kernels::Cpu& cpu, Views v) const { kernel.run(cpu, v); }
  void run(const kernels::Cuda& cuda, Views v) const {
    device->launch(cuda, [body = kernel, v] { body.run(one_core(), v); });
  }
};

}  // namespace sparsec::test
