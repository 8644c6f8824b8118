// What a task costs beside its work.
#include "kernels/vector/algebra.hpp"
#include "sparse/vector_algebra.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

struct Nothing {
  static constexpr const char* name = "nothing";

  struct Views {
    kernels::Out<double> x;
  };
  static void run(const kernels::Cpu& /*cpu*/, Views v) { benchmark::DoNotOptimize(v); }
};

/// Each task writes one buffer: that of the task before it, or another.
void empty_tasks(benchmark::State& state, bool chained) {
  Queue queue(1);
  std::vector<Buffer<double>> buffers(chained ? 1 : empty_task_batch);
  for (auto& buffer : buffers) queue.set(buffer, 0.0);
  while (state.KeepRunning()) {
    for (int k = 0; k < empty_task_batch; ++k) {
      queue.submit(Nothing{}, read_write(buffers[chained ? 0 : k]));
    }
    queue.wait();
  }
  report_each(state, "task", empty_task_batch);
}

BENCHMARK_CAPTURE(empty_tasks, sparsec_independent, false)->UseRealTime();
BENCHMARK_CAPTURE(empty_tasks, sparsec_chained, true)->UseRealTime();

constexpr int chain_length = 1000;

/// One task that launches a whole chain itself, with nothing between the launches.
struct BareLaunches {
  static constexpr const char* name = "bare launches";
  kernels::Axpby<double> kernel;

  using Views = kernels::Axpby<double>::Views;
  void run(const kernels::Cpu& cpu, Views v) const { kernel.run(cpu, v); }
  void run([[maybe_unused]] const kernels::Cuda& cuda, [[maybe_unused]] Views v) const {
    if constexpr (built_with_cuda) {
      for (int k = 0; k < chain_length; ++k) kernel.run(cuda, v);
    }
  }
};

enum class Chain { bare, submitted, replayed };

void small_gpu_tasks(benchmark::State& state, Chain chain) {
  const auto queue = open_queue(state, Worker::cuda);
  if (!queue) return;
  Vectors<double> x = vectors_of(*queue, DenseRows<double>{1, std::vector(256, 1.0)});
  Vectors<double> y = vectors_of(*queue, DenseRows<double>{1, std::vector(256, 2.0)});
  const kernels::Axpby<double> kernel{0.5, 0.5};
  const auto submit_chain = [&] {
    for (int k = 0; k < chain_length; ++k) queue->submit(kernel, read(x), read(y), write(y));
  };
  Recording recording = queue->record(submit_chain);
  const auto run_chain = [&] {
    if (chain == Chain::bare) queue->submit(BareLaunches{kernel}, read(x), read(y), write(y));
    if (chain == Chain::submitted) submit_chain();
    if (chain == Chain::replayed) queue->replay(recording);
    queue->wait();
  };
  run_chain();
  while (state.KeepRunning()) run_chain();
  report_each(state, "task", chain_length);
}

BENCHMARK_CAPTURE(small_gpu_tasks, bare, Chain::bare)->UseRealTime();
BENCHMARK_CAPTURE(small_gpu_tasks, submitted, Chain::submitted)->UseRealTime();
BENCHMARK_CAPTURE(small_gpu_tasks, replayed, Chain::replayed)->UseRealTime();

}  // namespace
}  // namespace sparsec::bench
