#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

struct Nothing {
  static constexpr const char* name = "nothing";

  struct Views {
    kernels::In<double> x;
    kernels::In<double> y;
    kernels::Out<double> z;
  };
  static void run(const kernels::Cpu& /*cpu*/, Views v) { benchmark::DoNotOptimize(v); }
};

/// A chain of empty tasks with three buffers each.
void empty_cpu_task(benchmark::State& state) {
  Queue queue(1);
  std::array<Buffer<double>, 3> buffers;
  for (auto& buffer : buffers) queue.set(buffer, 0.0);
  while (state.KeepRunning()) {
    queue.submit(Nothing{}, read(buffers[0]), read(buffers[1]), read_write(buffers[2]));
  }
}

BENCHMARK(empty_cpu_task)->UseRealTime();

}  // namespace
}  // namespace sparsec::bench
