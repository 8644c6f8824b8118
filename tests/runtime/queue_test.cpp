#include "runtime/queue.hpp"

#include <numeric>

#include "kernels/particles/motion.hpp"
#include "kernels/primitives/elements.hpp"
#include "tests/support/simulated_device.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

using Cells = Buffer<Field>;

SPARSEC_ON_EACH_BACKEND(TaskQueue);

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

TEST_P(TaskQueue, AHostCopyIsNotChangedByLaterTasks) {
  std::vector<float> values(3'000'001);
  std::iota(values.begin(), values.end(), 0.0F);
  Buffer<float> buffer(values.size());
  queue().submit(kernels::Copy<float>{}, read(buffer_of(queue(), values)), write(buffer));
  const Buffer<float> copy = queue().host_copy(buffer);
  queue().submit(kernels::Clear<float>{}, write(buffer));
  EXPECT_EQ(queue().fetch(buffer).back(), 0);
  EXPECT_TRUE(values_of(queue(), copy) == values);
}

TEST(FullQueue, SaysHowMuchDeviceMemoryWasNeeded) {
  const auto device = std::make_shared<SimulatedDevice>(1);
  device->room = 3 << 20;
  Queue queue(1, device);
  const auto held = queue.pool().lease(Memory::device, 2 << 20);
  EXPECT_THAT(error_of([&] { queue.pool().lease(Memory::device, 8 << 20); }),
              ::testing::HasSubstr("needs at least 10 MiB and has room for 3 MiB"));
}

TEST_P(TaskQueue, MisuseIsCaught) {
  const Buffer<float> unwritten(3);
  EXPECT_THROW(queue().fetch(unwritten), std::logic_error);
  const Buffer<float> written = buffer_of<float>(queue(), {1});
  EXPECT_THROW(queue().record([&] { queue().fetch(written); }), std::logic_error);
  EXPECT_EQ(queue().fetch(written)[0], 1);
}

TEST_P(TaskQueue, ASplitBarsWhatWouldRaceWithItsSlices) {
  Buffer<float> whole = buffer_of<float>(queue(), {1, 2, 3});
  Buffer<float> survivor;
  {
    const auto parts = queue().split(read(whole), {1});
    EXPECT_THAT(values_of(queue(), whole), ::testing::ElementsAre(1, 2, 3));
    EXPECT_THROW(queue().on_host(write(whole)), std::logic_error);
    EXPECT_THROW(whole.resize(2), std::logic_error);
    survivor = parts[1].share();
    EXPECT_THROW(queue().on_host(write(survivor)), std::logic_error);
  }
  EXPECT_THROW(queue().fetch(survivor), std::logic_error);
  EXPECT_THROW(queue().split(read(whole), {4}), std::logic_error);
  {
    auto parts = queue().split(write(whole), {1});
    EXPECT_THROW(queue().fetch(whole), std::logic_error);
    queue().set(parts[0], 5.0F);
  }
  EXPECT_THROW(queue().fetch(whole), std::logic_error);  // the second slice was never written
}

TEST_P(TaskQueue, SlicesMayBeEmptyOrSplitAgain) {
  Buffer<float> whole = buffer_of<float>(queue(), {1, 2, 3, 4, 5});
  {
    auto parts = queue().split(read_write(whole), {0, 1, 5});
    auto inner = queue().split(read_write(parts[2]), {2});
    queue().submit(kernels::Copy<float>{}, read(inner[0]), write(inner[1]));
    queue().submit(kernels::Clear<float>{}, write(parts[3]));
    queue().set(parts[1], 9.0F);
  }
  EXPECT_THAT(values_of(queue(), whole), ::testing::ElementsAre(9, 2, 3, 2, 3));
}

/// A task that fails. On a device, the host learns that only when it waits.
struct Stumble {
  static constexpr const char* name = "stumble";
  SimulatedDevice* device;

  struct Views {
    kernels::Out<Field> cells;
  };
  static void fail() { throw run_error("an illegal address"); }
  static void run(const kernels::Cpu& /*cpu*/, Views /*v*/) { fail(); }
  void run(const kernels::Cuda& cuda, Views /*v*/) const { device->launch(cuda, fail); }
};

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

TEST_F(QueueOnSimulatedDevice, TheHostWaitsAndDataMovesOnlyOnDemand) {
  const Cells ones = buffer_of<Field>(queue, {{{}, 1}});
  Cells sum(1);
  clear(sum);
  for (int k = 0; k < 10; ++k) add(ones, sum);
  EXPECT_EQ(device->host_waits, 0);
  EXPECT_EQ(queue.profile().traffic.copies, 1);
  EXPECT_EQ(queue.fetch(sum)[0].potential, 10);
  EXPECT_EQ(queue.fetch(sum)[0].potential, 10);
  EXPECT_EQ(device->host_waits, 1);
  EXPECT_EQ(queue.profile().traffic.copies, 2);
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

TEST_F(QueueOnSimulatedDevice, SlicesOfOneBufferGetTheirOwnStreams) {
  Cells whole(compute_streams);
  auto parts = queue.split(write(whole), {1, 2});
  for (int round = 0; round < 4; ++round) {
    for (std::size_t k = 0; k < parts.size(); ++k) clear(parts[k]);
  }
  EXPECT_THAT(device->work_by_stream, ::testing::ElementsAre(4, 4, 4, 0, 0));
}

TEST_F(QueueOnSimulatedDevice, AChainOfShortTasksNeedsOneEvent) {
  Cells cells(1);
  for (int k = 0; k < 100; ++k) clear(cells);
  queue.wait();
  EXPECT_EQ(device->events, 1);
}

TEST_F(QueueOnSimulatedDevice, AWaitForAShortTaskDoesNotCoverALongOneBehindIt) {
  Cells small(1);
  Cells large(100000);
  clear(small);
  queue.submit(Simulated<kernels::CopyToEnd<Field>>{device.get()}, read(small), write(large));
  queue.fetch(small);
  EXPECT_THAT(device->work_by_stream, ::testing::ElementsAre(2, 0, 0, 0, 1));
  EXPECT_EQ(device->work_before_event[0], 1);
}

TEST_F(QueueOnSimulatedDevice, LaterTasksFollowTheWriterOfAHurriedBuffer) {
  Cells message(1);
  Cells other(1);
  clear(message);
  queue.hurry(message.storage());
  clear(other);
  EXPECT_THAT(device->work_by_stream, ::testing::ElementsAre(2, 0, 0, 0, 0));
}

TEST_F(QueueOnSimulatedDevice, SerialTasksPinAFaultOnItsTask) {
  Cells cells(1);
  queue.options.serial = true;
  Recording recording = queue.record([&] {
    clear(cells);
    queue.submit(Stumble{device.get()}, read_write(cells));
    clear(cells);
  });
  EXPECT_EQ(error_of([&] { queue.replay(recording); }),
            "in the task \"stumble\": an illegal address");
}

TEST_F(QueueOnSimulatedDevice, SamplesStandForAllCallsAlsoInAGraph) {
  const Cells ones = buffer_of<Field>(queue, {{{}, 1}});
  Cells sum(1);
  for (int k = 0; k < 3000; ++k) clear(sum);
  Recording recording = queue.record([&] {
    add(ones, sum);
    add(ones, sum);
  });
  for (int k = 0; k < 2000; ++k) queue.replay(recording);

  const auto totals = queue.profile().totals();
  ASSERT_EQ(totals.size(), 2);
  EXPECT_THAT(totals[0], ::testing::FieldsAre("add fields", Worker::cuda, 4000, 4000.0));
  EXPECT_THAT(totals[1], ::testing::FieldsAre("clear", Worker::cuda, 3000, 3000.0));
  EXPECT_LT(device->timers, 100);
}

TEST(QueueTrace, ALongOneKeepsItsStartAndItsEnd) {
  Trace trace(6);
  for (std::size_t k = 0; k < 100; ++k) trace.add({"", {}, {}, k});
  std::vector<std::size_t> kept(trace.spans().size());
  std::ranges::transform(trace.spans(), kept.begin(), &Span::bytes);
  EXPECT_THAT(kept, ::testing::UnorderedElementsAre(0, 1, 2, 97, 98, 99));
  EXPECT_EQ(trace.dropped(), 94);
}

}  // namespace
}  // namespace sparsec::test
