#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <random>
#include <vector>

#include "runtime/device.hpp"

namespace sparsec::test {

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

  int host_waits = 0;
  int copies = 0;
  int captures = 0;
  std::array<int, stream_count> work_by_stream{};

  void* allocate(Memory /*memory*/, std::size_t bytes) override {
    return memory_.emplace_back(bytes / sizeof(Line) + 1).data();
  }
  void release(Memory /*memory*/, void* /*data*/) noexcept override {}
  void zero(void* data, std::size_t bytes) override { std::memset(data, 0, bytes); }

  void copy(std::size_t stream, void* to, const void* from, std::size_t bytes) override {
    ++copies;
    enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  }

  /// There is no stream handle, so the stream's number travels as the multiprocessor count.
  kernels::Cuda context(std::size_t stream) override {
    return {nullptr, static_cast<int>(stream), nullptr, nullptr};
  }
  void check_launch(const char* /*task*/) override {}

  std::unique_ptr<Graph> capture(std::size_t /*stream*/, const Work& submit) override {
    ++captures;
    auto graph = std::make_unique<ListGraph>(*this);
    capturing_ = graph.get();
    submit();
    capturing_ = nullptr;
    return graph;
  }

  void record(Stamp stamp) override {
    streams_[stamp.stream].push_back({[=, this] { reached_[stamp.stream] = stamp.serial; }});
  }

  void make_stream_wait(std::size_t stream, Stamp stamp) override {
    streams_[stream].push_back({[] {}, stamp});
  }

  void make_host_wait(Stamp stamp) override {
    ++host_waits;
    while (!has_reached(stamp)) {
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
    Stamp after{0, 0};
  };

  struct ListGraph final : Graph {
    explicit ListGraph(SimulatedDevice& owner) : device(&owner) {}
    void launch(std::size_t stream) override {
      for (const Work& work : list) device->enqueue(stream, work);
    }
    SimulatedDevice* device;
    std::vector<Work> list;
  };

  bool has_reached(Stamp stamp) const { return reached_[stamp.stream] >= stamp.serial; }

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

}  // namespace sparsec::test
