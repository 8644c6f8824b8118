// The empty tasks of queue_bench.cpp, in StarPU with one CPU worker.
#include <starpu.h>

#include <vector>

#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

class StarPu {
 public:
  explicit StarPu(std::size_t data) : values_(data), handles_(data) {
    starpu_conf settings{};
    starpu_conf_init(&settings);
    settings.ncpus = 1;
    settings.ncuda = settings.nopencl = 0;
    if (starpu_init(&settings) != 0) throw run_error("StarPU did not start");
    starpu_codelet_init(&nothing_);
    nothing_.cpu_funcs[0] = [](void** buffers, void* /*argument*/) {
      benchmark::DoNotOptimize(buffers);
    };
    nothing_.nbuffers = 1;
    nothing_.modes[0] = STARPU_RW;
    for (std::size_t k = 0; k < data; ++k) {
      starpu_variable_data_register(&handles_[k], STARPU_MAIN_RAM,
                                    std::bit_cast<std::uintptr_t>(&values_[k]), sizeof(double));
    }
  }
  StarPu(const StarPu&) = delete;
  StarPu& operator=(const StarPu&) = delete;
  ~StarPu() {
    for (starpu_data_handle_t handle : handles_) starpu_data_unregister(handle);
    starpu_shutdown();
  }

  void submit(std::size_t datum) {
    starpu_task* task = starpu_task_create();
    task->cl = &nothing_;
    task->handles[0] = handles_[datum];
    if (starpu_task_submit(task) != 0) throw run_error("StarPU refused a task");
  }

 private:
  std::vector<double> values_;
  std::vector<starpu_data_handle_t> handles_;
  starpu_codelet nothing_{};
};

void empty_starpu_tasks(benchmark::State& state, bool chained) {
  StarPu starpu(chained ? 1 : empty_task_batch);
  while (state.KeepRunning()) {
    for (int k = 0; k < empty_task_batch; ++k) starpu.submit(chained ? 0 : k);
    starpu_task_wait_for_all();
  }
  report_each(state, "task", empty_task_batch);
}

BENCHMARK_CAPTURE(empty_starpu_tasks, independent, false)->UseRealTime();
BENCHMARK_CAPTURE(empty_starpu_tasks, chained, true)->UseRealTime();

}  // namespace
}  // namespace sparsec::bench
