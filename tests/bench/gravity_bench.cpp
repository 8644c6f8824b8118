#include "nbody/gravity/direct_gravity.hpp"
#include "nbody/models/plummer.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

/// One whole force evaluation of a Plummer sphere. The rate is N^2 over its time.
void direct(benchmark::State& state, Worker worker) {
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const GlobalIndex count = state.range(0);
  const Precision precision = state.range(1) == 32 ? Precision::float32 : Precision::float64;
  const Potentials potentials = state.range(2) == 1 ? Potentials::compute : Potentials::skip;
  const ForceLaw law{1, 0.01, static_cast<SofteningKernel>(state.range(3))};

  Particles particles(*queue, make_plummer(world(), {.count = count}));
  DirectGravity gravity(world(), *queue, particles, TypedLaw::uniform(law), precision);
  const auto evaluate = [&] {
    gravity.accelerate(particles, potentials);
    queue->wait();
  };
  evaluate();
  while (state.KeepRunning()) evaluate();
  state.counters["pairs"] = benchmark::Counter(static_cast<double>(count * count),
                                               benchmark::Counter::kIsIterationInvariantRate);
}

template <GlobalIndex Headline, GlobalIndex... Others>
void cases(Family* family) {
  family->ArgNames({"n", "bits", "potential", "kernel"})
      ->ArgsProduct({{Headline}, {32, 64}, {0, 1}, {0}})
      ->ArgsProduct({{Headline}, {32, 64}, {0}, {1, 2}})
      ->ArgsProduct({{Others...}, {32, 64}, {0}, {0}})
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(direct, cpu, Worker::cpu)->Apply(cases<16384, 256, 1024, 131072>);
BENCHMARK_CAPTURE(direct, cuda, Worker::cuda)
    ->Apply(cases<262144, 1024, 4096, 16384, 65536, 1048576>);
BENCHMARK_CAPTURE(direct, opencl, Worker::opencl)
    ->Apply(cases<262144, 1024, 4096, 16384, 65536, 1048576>);

}  // namespace
}  // namespace sparsec::bench
