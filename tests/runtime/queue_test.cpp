#include "runtime/queue.hpp"

#include <numeric>
#include <random>

#include "kernels/particles/motion.hpp"
#include "kernels/primitives/elements.hpp"
#include "tests/support/simulated_device.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

// The tasks work on whole numbers, held in doubles, so every worker must get exactly the same.
using Cells = Buffer<Field>;

/// target = 3 source + 1, modulo a prime. It has no CUDA body.
struct Scramble {
  static constexpr const char* name = "scramble";

  struct Views {
    kernels::In<Field> source;
    kernels::Out<Field> target;
  };
  static double of(double value) { return std::fmod(3 * value + 1, 1009); }
  static void run(const kernels::Cpu& /*cpu*/, Views v) {
    for (std::size_t i = 0; i < v.target.size(); ++i) v.target[i] = {{}, of(v.source[i].potential)};
  }
};

/// Any kernel's CPU body, run as device work of a SimulatedDevice.
template <class Kernel>
struct Simulated {
  static constexpr const char* name = Kernel::name;
  SimulatedDevice* device;

  using Views = typename Kernel::Views;
  void run(const kernels::Cpu& cpu, Views v) const { Kernel{}.run(cpu, v); }
  void run(const kernels::Cuda& cuda, Views v) const {
    device->launch(cuda, [v] { Kernel{}.run(kernels::Cpu{1, nullptr, nullptr}, v); });
  }
};

/// Submits random tasks, recordings and host accesses, and does the same in order on plain numbers.
class RandomGraph {
 public:
  RandomGraph(Queue& queue, unsigned seed, std::size_t length, SimulatedDevice* simulated = nullptr)
      : queue_(&queue), random_(seed), length_(length), simulated_(simulated) {
    for (std::size_t k = 0; k < buffers_.size(); ++k) replace(k);
  }

  void run(int actions) {
    for (int action = 0; action < actions; ++action) {
      const auto kind = random_() % 40;
      if (kind == 0) {
        check(pick());
      } else if (kind == 1) {
        replace(pick());
      } else if (kind == 2) {
        queue_->prefetch(buffers_[pick()]);
      } else if (kind == 3) {
        record_and_replay();
      } else {
        const Operation operation = random_operation();
        submit(operation);
        model(operation);
      }
    }
    for (std::size_t k = 0; k < buffers_.size(); ++k) check(k);
  }

 private:
  enum class Kind { add, copy, clear, scramble };
  struct Operation {
    Kind kind;
    std::size_t from;
    std::size_t to;
  };

  std::size_t pick() { return random_() % buffers_.size(); }

  Operation random_operation() {
    using enum Kind;
    constexpr std::array kinds{add, add, add, add, add, add, copy, copy, copy, clear, scramble};
    const std::size_t from = pick();
    const std::size_t to = (from + 1 + random_() % (buffers_.size() - 1)) % buffers_.size();
    const bool near_rounding = expected_[from] + expected_[to] > 1e9;
    return {near_rounding ? scramble : kinds[random_() % kinds.size()], from, to};
  }

  template <class Kernel, class... Marks>
  void on_device(const Marks&... marks) {
    if (simulated_ != nullptr) {
      queue_->submit(Simulated<Kernel>{simulated_}, marks...);
    } else {
      queue_->submit(Kernel{}, marks...);
    }
  }

  void submit(const Operation& operation) {
    const Cells& from = buffers_[operation.from];
    Cells& to = buffers_[operation.to];
    switch (operation.kind) {
      case Kind::add:
        on_device<kernels::AddFields>(read(from), read_write(to));
        break;
      case Kind::copy:
        on_device<kernels::Copy<Field>>(read(from), write(to));
        break;
      case Kind::clear:
        on_device<kernels::Clear<Field>>(write(to));
        break;
      case Kind::scramble:
        queue_->submit(Scramble{}, read(from), write(to));
    }
  }

  void model(const Operation& operation) {
    const double from = expected_[operation.from];
    double& to = expected_[operation.to];
    to = std::array{to + from, from, 0.0, Scramble::of(from)}[static_cast<int>(operation.kind)];
  }

  void record_and_replay() {
    std::array<Operation, 4> operations{};
    for (Operation& operation : operations) operation = random_operation();
    Recording recording = queue_->record([&] {
      for (const Operation& operation : operations) submit(operation);
    });
    for (int round = 0; round < 3; ++round) {
      queue_->replay(recording);
      for (const Operation& operation : operations) model(operation);
      if (random_() % 2 == 0) overwrite(pick());
    }
  }

  void overwrite(std::size_t k) {
    expected_[k] = static_cast<double>(random_() % 1000);
    std::ranges::fill(queue_->on_host(write(buffers_[k])), Field{{}, expected_[k]});
  }

  /// The old memory goes back to the pool while tasks may still be using it.
  void replace(std::size_t k) {
    buffers_[k] = Cells(length_);
    overwrite(k);
  }

  void check(std::size_t k) {
    const auto cells = queue_->fetch(buffers_[k]);
    EXPECT_EQ(std::ranges::count(cells, expected_[k], &Field::potential), length_);
  }

  Queue* queue_;
  std::mt19937 random_;
  std::size_t length_;
  SimulatedDevice* simulated_;
  std::array<Cells, 7> buffers_;
  std::array<double, 7> expected_{};
};

SPARSEC_ON_EACH_BACKEND(TaskQueue);

TEST_P(TaskQueue, RandomGraphsGiveTheSerialResult) {
  // On a GPU, tasks must be long enough to overlap.
  const std::size_t length = queue().has_device() ? 100003 : 4099;
  for (unsigned seed = 0; seed < 12; ++seed) RandomGraph(queue(), seed, length).run(200);
}

TEST_P(TaskQueue, ASteadyLoopAllocatesNothing) {
  const Buffer<float> source = buffer_of(queue(), std::vector<float>(5000, 1));
  const auto step = [&] {
    Buffer<float> temporary(5000);
    queue().submit(kernels::Copy<float>{}, read(source), write(temporary));
    EXPECT_EQ(queue().fetch(temporary).back(), 1);
  };
  step();
  const std::size_t warm = queue().pool().allocations();
  for (int k = 0; k < 20; ++k) step();
  EXPECT_EQ(queue().pool().allocations(), warm);
}

TEST_P(TaskQueue, ARecordingFollowsAResizeAndOutlivesItsBuffers) {
  Buffer<float> source = buffer_of<float>(queue(), {1, 2});
  Buffer<float> target(2);
  Recording recording =
      queue().record([&] { queue().submit(kernels::Copy<float>{}, read(source), write(target)); });
  queue().replay(recording);
  EXPECT_THAT(values_of(queue(), target), ::testing::ElementsAre(1, 2));

  const std::vector<float> longer(9000, 7);
  queue().assign(source, longer);
  target.resize(longer.size());
  source = Buffer<float>();
  queue().replay(recording);
  EXPECT_EQ(values_of(queue(), target), longer);
}

TEST_P(TaskQueue, MisuseIsCaught) {
  const Buffer<float> unwritten(3);
  EXPECT_THROW(queue().fetch(unwritten), std::logic_error);
  const Buffer<float> written = buffer_of<float>(queue(), {1});
  EXPECT_THROW(queue().record([&] { queue().fetch(written); }), std::logic_error);
  EXPECT_EQ(queue().fetch(written)[0], 1);
}

class QueueOnSimulatedDevice : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!built_with_cuda) GTEST_SKIP() << "only a CUDA build sends tasks to a device";
  }

  void clear(Cells& cells) {
    queue.submit(Simulated<kernels::Clear<Field>>{device.get()}, write(cells));
  }
  void add(const Cells& from, Cells& to) {
    queue.submit(Simulated<kernels::AddFields>{device.get()}, read(from), read_write(to));
  }

  std::shared_ptr<SimulatedDevice> device = std::make_shared<SimulatedDevice>(1);
  Queue queue{1, device};
};

TEST_F(QueueOnSimulatedDevice, RandomGraphsGiveTheSerialResultInAnyLegalOrder) {
  for (unsigned seed = 0; seed < 200; ++seed) RandomGraph(queue, seed, 3, device.get()).run(300);
}

TEST_F(QueueOnSimulatedDevice, TheHostWaitsAndDataMovesOnlyOnDemand) {
  const Cells ones = buffer_of<Field>(queue, {{{}, 1}});
  Cells sum(1);
  clear(sum);
  for (int k = 0; k < 10; ++k) add(ones, sum);
  EXPECT_EQ(device->host_waits, 0);
  EXPECT_EQ(device->copies, 1);
  EXPECT_EQ(queue.fetch(sum)[0].potential, 10);
  EXPECT_EQ(queue.fetch(sum)[0].potential, 10);
  EXPECT_EQ(device->host_waits, 1);
  EXPECT_EQ(device->copies, 2);
}

TEST_F(QueueOnSimulatedDevice, IndependentChainsGetTheirOwnStreams) {
  std::array<Cells, compute_streams> chains;
  for (int round = 0; round < 4; ++round) {
    for (Cells& chain : chains) {
      chain.resize(1);
      clear(chain);
    }
  }
  EXPECT_THAT(device->work_by_stream, ::testing::ElementsAre(4, 4, 4, 0, 0));
}

TEST_F(QueueOnSimulatedDevice, ARecordingIsCapturedOnce) {
  const Cells ones = buffer_of<Field>(queue, {{{}, 1}});
  Cells sum = buffer_of<Field>(queue, {{}});
  Recording recording = queue.record([&] { add(ones, sum); });
  for (int k = 0; k < 5; ++k) queue.replay(recording);
  EXPECT_EQ(queue.fetch(sum)[0].potential, 5);
  EXPECT_EQ(device->captures, 1);
}

}  // namespace
}  // namespace sparsec::test
