#include "comm/courier.hpp"

#include <numeric>

#include "comm/cuda_aware.hpp"
#include "kernels/primitives/elements.hpp"
#include "tests/support/simulated_device.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

constexpr std::size_t row_width = 3;

/// The rows that pass between two ranks: none for some pairs, a few, or several slices' worth.
std::vector<double> message_between(int from, int to, int round) {
  constexpr std::array lengths{7, 0, 400, 1, 90};
  std::vector<double> rows(row_width * lengths[(from + 2 * to + round) % lengths.size()]);
  std::iota(rows.begin(), rows.end(), 1e6 * from + 1e4 * to + round / 8.0);
  return rows;
}

/// All ranks send to all, from the device's memory, which a task then reads again.
template <class Copy>
void expect_delivery(Queue& queue, const Copy& copy) {
  Courier courier(world(), queue, Channel::exchange, 1000);
  Buffer<double> outbox;
  Buffer<double> inbox;
  for (int round = 0; round < 5; ++round) {
    std::vector<double> sent;
    std::vector<double> expected;
    std::vector<Portion> receivers(world().size());
    std::vector<Portion> senders(world().size());
    for (int rank = 0; rank < world().size(); ++rank) {
      const auto out = message_between(world().rank(), rank, round);
      const auto in = message_between(rank, world().rank(), round);
      receivers[rank] = {rank, out.size() / row_width};
      senders[rank] = {rank, in.size() / row_width};
      sent.insert(sent.end(), out.begin(), out.end());
      expected.insert(expected.end(), in.begin(), in.end());
    }
    const Buffer<double> source = buffer_of(queue, sent);
    Buffer<double> kept(sent.size());
    Buffer<double> arrived(expected.size());
    outbox.resize(sent.size());
    inbox.resize(expected.size());

    queue.submit(copy, read(source), write(outbox));
    courier.receive(inbox, senders, row_width);
    courier.send(outbox, receivers, row_width);
    courier.finish_during([&] { queue.submit(copy, read(outbox), write(kept)); });
    queue.submit(copy, read(inbox), write(arrived));
    EXPECT_EQ(values_of(queue, arrived), expected);
    EXPECT_EQ(values_of(queue, kept), sent);
  }
}

SPARSEC_ON_EACH_BACKEND(Couriers);

TEST_P(Couriers, DeliverThroughHostMemory) { expect_delivery(queue(), kernels::Copy<double>{}); }

TEST(CouriersOfCudaAwareMpi, DeliverFromAndToTheDevice) {
  if (!gpu() || !mpi_is_cuda_aware()) GTEST_SKIP() << "this needs a GPU and a CUDA-aware MPI";
  Queue queue(1, gpu());
  queue.options.message_memory = Memory::device;
  expect_delivery(queue, kernels::Copy<double>{});
}

/// Any MPI can reach a simulated device's memory.
TEST(CouriersOnSimulatedDevice, WaitForTheirTasksAndDirectOnesCopyNothing) {
  if (!built_with_cuda) GTEST_SKIP() << "only a CUDA build sends tasks to a device";
  const auto traffic_through = [](Memory memory) {
    const auto device = std::make_shared<SimulatedDevice>(world().rank());
    Queue queue(1, device);
    queue.options.message_memory = memory;
    expect_delivery(queue, Simulated<kernels::Copy<double>>{device.get()});
    return queue.profile().traffic;
  };
  const Traffic direct = traffic_through(Memory::device);
  const Traffic pinned = traffic_through(Memory::host);
  // The test itself uploads what is sent, and downloads that and what arrives.
  const std::uint64_t sent = direct.bytes_to_device;
  const std::uint64_t received = direct.bytes_to_host - sent;
  EXPECT_EQ(world().sum(sent), world().sum(received));
  EXPECT_EQ(pinned.bytes_to_device, direct.bytes_to_device + received);
  EXPECT_EQ(pinned.bytes_to_host, direct.bytes_to_host + sent);
}

}  // namespace
}  // namespace sparsec::test
