#include "kernels/hermite/substep.hpp"
#include "kernels/hermite/transfer.hpp"
#include "nbody/models/plummer.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

/// The forces and jerks of a Plummer sphere on so many of its stars.
void hermite(benchmark::State& state, Worker worker) {
  using namespace kernels;
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const auto count = static_cast<LocalIndex>(state.range(0));
  const auto awake = static_cast<LocalIndex>(state.range(1) > 0 ? state.range(1) : count);

  const Particles particles(*queue, make_plummer(world(), {.count = count}));
  std::vector<LocalIndex> order(count);
  std::iota(order.begin(), order.end(), 0);
  const Buffer<Orbit> orbits = buffer_of(*queue, std::vector<Orbit>(count));
  Buffer<LocalIndex> rows = buffer_of(*queue, order);
  Buffer<double> table(Table<double>::size_for(count));
  Buffer<kernels::Pace> pace(1);
  Buffer<LocalIndex> listed = buffer_of(*queue, std::vector<LocalIndex>{0});
  Buffer<Mover> movers(count);
  Buffer<Tug> tugs(count);
  queue->submit(LoadTable{{}, {.dt = 1, .is_priming = true}}, read(rows), read(particles.bodies),
                read(particles.velocities), read(particles.labels), read(orbits), write(table),
                write(pace));
  queue->submit(Predict{}, read(pace), read_write(table), read_write(listed), write(rows),
                write(movers));
  queue->set(listed, awake);

  const int repeats = awake == count ? 1 : batch;
  const auto evaluate = [&] {
    for (int k = 0; k < repeats; ++k) {
      queue->submit(ForcesAndJerks{count, false}, read(table), read(listed), read(movers),
                    write(tugs));
    }
    queue->wait();
  };
  evaluate();
  while (state.KeepRunning()) evaluate();
  report_each(state, "each", repeats);
  state.counters["pairs"] = benchmark::Counter(static_cast<double>(count) * awake * repeats,
                                               benchmark::Counter::kIsIterationInvariantRate);
}

template <GlobalIndex... Counts>
void some_or_all(Family* family) {
  family->ArgNames({"n", "awake"})
      ->ArgsProduct({{Counts...}, {0, 2, 32, 512}})
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(hermite, cpu, Worker::cpu)->Apply(some_or_all<1024, 16384>);
BENCHMARK_CAPTURE(hermite, cuda, Worker::cuda)->Apply(some_or_all<16384, 131072>);

}  // namespace
}  // namespace sparsec::bench
